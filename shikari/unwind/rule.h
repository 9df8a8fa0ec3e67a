/* How to get from a frame to its caller, in a form that needs no decoding. */
#ifndef SHIKARI_UNWIND_RULE_H
#define SHIKARI_UNWIND_RULE_H

#include "shikari/unwind/arch.h"

#include <elfutils/libdw.h>

enum rule_kind {
    RULE_NONE = 1, /* no table covers the address */
    RULE_ROOT,     /* the function has no caller */
    RULE_SIGNAL,   /* the caller was interrupted by a signal */
    RULE_SIMPLE,
    RULE_GENERAL, /* it takes expressions */
};

struct rule {
    uint8_t kind;
    uint8_t cfa_register;
    int16_t saved[TRACKED_COUNT]; /* words from the CFA to each register's slot; 0: unchanged */
    union {
        int64_t cfa_offset; /* RULE_SIMPLE */
        Dwarf_Frame *frame; /* RULE_GENERAL */
    };
};

enum step {
    STEP_DONE,
    STEP_AT_ROOT,
    STEP_OFF_STACK,
    STEP_FAILED,
};

/* Decodes the binary's tables, which takes as long as following dozens of rules. */
struct rule rule_make(struct code_address where);
void rule_release(struct rule *rule);

/* Turns a frame's registers into its caller's; a step that is not done leaves them alone. A
 * RULE_NONE is taken to have a frame pointer. */
enum step rule_follow(const struct rule *rule, struct registers *registers,
                      struct stack_copy *stack);

/* Whether the frame pointer leads to the function's own return address. */
bool rule_has_frame_pointer(const struct rule *rule);

#endif
