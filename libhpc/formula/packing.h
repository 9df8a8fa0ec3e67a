/* Decides which counters a column list needs, and which of them share a group. */
#ifndef HPCI_FORMULA_PACKING_H
#define HPCI_FORMULA_PACKING_H

#include "formula/column_list.h"

/* One use of an event. An event that two groups need has two. */
struct hpci_packed_member {
    size_t event; /* among the leaves */
    int group;    /* or -1 */
};

/* A zeroed packing is empty. A group's leader is its first member. */
struct hpci_packing {
    HPCI_ARRAY(struct hpci_packed_member) members;
    HPCI_ARRAY(bool) required;  /* for each group */
    unsigned too_many_counters; /* set by the caller; see struct hpci_plan_opts */
};

/* Afterwards the column list's programs number members instead of leaves. */
int hpci_pack(struct hpci_packing *packing, struct hpci_column_list *columns,
              struct hpci_leaves *leaves);
void hpci_packing_free(struct hpci_packing *packing);

#endif
