/* Opens and closes the kernel groups of a place. These are steps of count/backend.h. */
#ifndef HPCI_COUNT_PERF_GROUPS_H
#define HPCI_COUNT_PERF_GROUPS_H

#include "count/set.h"

int hpci_groups_lay_out(hpc_counters *set, struct hpci_place *place);

/* A failure is explained, and described in the set's refusal. */
int hpci_groups_open(hpc_counters *set, struct hpci_place *place);

/* Enabling does nothing for a command that awaits its exec, because the exec does it. */
void hpci_groups_enable(const hpc_counters *set, const struct hpci_place *place, bool enable);
void hpci_groups_close(hpc_counters *set, struct hpci_place *place);
void hpci_groups_free(hpc_counters *set);

static inline struct hpci_place_group *hpci_place_groups(const hpc_counters *set,
                                                         const struct hpci_place *place)
{
    return set->perf.groups.items + place->perf.first_group;
}

#endif
