/* Opens a set on every thread of a target, exactly once each, while threads come and go. */
#ifndef HPCI_COUNT_ATTACH_H
#define HPCI_COUNT_ATTACH_H

#include "count/set.h"

/* Adds a closed place for a thread, on one CPU or with -1 on any, as the set's last. */
int hpci_attach_place(hpc_counters *set, struct hpci_task task, int cpu, enum hpci_place_role role);

/* Adds, opens and enables the places of one thread: one, or one for each CPU if the set is split
 * so. A thread that has gone gives -ESRCH, and its places stay closed. */
int hpci_attach_task(hpc_counters *set, struct hpci_task task, enum hpci_place_role role);

/* The same for all of the target's threads. */
int hpci_attach(hpc_counters *set, enum hpci_place_role role);

#endif
