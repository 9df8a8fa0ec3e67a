/* CPUs that go offline during a run, and come back. */
#ifndef HPCI_COUNT_HOTPLUG_H
#define HPCI_COUNT_HOTPLUG_H

#include "count/set.h"

/* Opens new events on stale sites whose CPU is online again. Call it between laps. */
void hpci_hotplug_mend(hpc_counters *set);

#endif
