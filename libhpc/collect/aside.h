/* Makes the collector's thread punctual, and keeps it off the CPUs that the target is using. */
#ifndef HPCI_COLLECT_ASIDE_H
#define HPCI_COLLECT_ASIDE_H

#include "count/set.h"

#include <sched.h>

struct hpci_aside {
    cpu_set_t allowed; /* the thread's affinity when it began */
    cpu_set_t chosen;
};

/* Both act on the calling thread. What the system does not allow is left as it is. */
void hpci_aside_begin(struct hpci_aside *aside);
void hpci_aside_step(struct hpci_aside *aside, const hpc_counters *set);

#endif
