/* Lists of events, shortcuts and formulas. */
#ifndef HPCI_FORMULA_LIST_H
#define HPCI_FORMULA_LIST_H

#include "kernel/sysfs.h"

enum {
    HPCI_MAX_LIST_BYTES = 1 << 20,
    HPCI_MAX_ITEMS = 1024
};

/* Splits at the commas outside (), {} and pmu/.../, trims each item and drops the empty ones.
 * Free the items whether or not it succeeds. */
int hpci_list_split(struct hpci_names *items, const char *text, size_t length);

/* The length of the NAME= at the start of a formula item, or 0 if the item is no formula. */
size_t hpci_list_formula_offset(const char *item);

#endif
