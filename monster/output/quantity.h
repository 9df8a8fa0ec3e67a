/* Values with their units, for people. */
#ifndef MONSTER_OUTPUT_QUANTITY_H
#define MONSTER_OUTPUT_QUANTITY_H

#include <stdbool.h>

#include "base/number.h"

enum precision {
    PRECISION_SHORT, /* 1.23M */
    PRECISION_FULL,  /* 1,234,567, where the value is a plain count */
    PRECISION_FIXED, /* 2.00 rather than 2, so that a column of ratios lines up */
};

/* Whether quantity_format() writes this unit, scaled. Any other belongs in a heading. */
bool quantity_shows_unit(const char *unit);

/* An estimate has "~" before it, and an absent value is "-". */
struct hpci_number quantity_format(double value, const char *unit, enum precision precision,
                                   bool estimated);

/* Such as "+1.23%". */
struct hpci_number quantity_percent(double percent, bool with_sign);

#endif
