/* Decides where a set's events go for its target and split, and opens them there. */
#ifndef HPCI_COUNT_DISTRIBUTE_H
#define HPCI_COUNT_DISTRIBUTE_H

#include "count/set.h"

/* Opens and enables everything. Where the kernel refuses, it changes the layout and begins again:
 * a group is split, an event read from the accounts or, if the scope allows, left out. */
int hpci_distribute(hpc_counters *set);

/* Adds and opens a place on a CPU, for one `uncore` group plan or with NULL for all others. *place
 * is set even if the open fails. */
int hpci_distribute_to_cpu(hpc_counters *set, int cpu, struct hpci_group_plan *uncore,
                           struct hpci_place **place);

/* Closes the back ends, and frees all places and parts. */
void hpci_distribute_undo(hpc_counters *set);

#endif
