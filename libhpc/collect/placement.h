/* Makes the collector's thread punctual, and keeps it off the CPUs that the target is using. */
#ifndef HPCI_COLLECT_PLACEMENT_H
#define HPCI_COLLECT_PLACEMENT_H

#include "count/set.h"

#include <sched.h>

struct hpci_placement {
    cpu_set_t allowed; /* the thread's affinity when it began */
    cpu_set_t chosen;
};

/* Both act on the calling thread. What the system does not allow is left as it is. */
void hpci_placement_begin(struct hpci_placement *placement);
void hpci_placement_update(struct hpci_placement *placement, const hpc_counters *set);

#endif
