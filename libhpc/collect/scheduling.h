/* Makes the collector's thread punctual, and keeps it off the CPUs that the target is using. */
#ifndef HPCI_COLLECT_SCHEDULING_H
#define HPCI_COLLECT_SCHEDULING_H

#include "count/intervals.h"

#include <sched.h>

struct hpci_scheduling {
    cpu_set_t allowed; /* the thread's affinity when it began */
    cpu_set_t chosen;
};

/* Both act on the calling thread. What the system does not allow is left as it is. */
void hpci_scheduling_begin(struct hpci_scheduling *scheduling);
void hpci_scheduling_update(struct hpci_scheduling *scheduling, const hpc_counters *set);

#endif
