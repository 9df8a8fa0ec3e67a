/* Converts a vendor's formula to ours. Intel's, Arm's and perf's are all much like Python. */
#ifndef MONSTER_IMPORT_EXPRESSION_H
#define MONSTER_IMPORT_EXPRESSION_H

#include "base/buffer.h"

/* The failure for a quantity that cannot be measured, and that a formula may do without. Intel's
 * test for one with `x >= 0`. */
#define EXPRESSION_UNMEASURED ENODATA

struct expression_names {
    /* Appends one operand for a name, or for the whole call of a function that is not min, max or
     * d_ratio; or fails with the reason. A failure in a choice that is never taken is harmless. */
    int (*write)(void *context, const char *name, struct hpci_buffer *out);
    void *context;
};

/* Appends the formula, in parentheses unless it is one operand; or fails with the reason. */
int expression_convert(const char *text, const struct expression_names *names,
                       struct hpci_buffer *out);

#endif
