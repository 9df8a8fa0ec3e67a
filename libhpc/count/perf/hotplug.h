/* CPUs that go offline during a run, and come back. */
#ifndef HPCI_COUNT_PERF_HOTPLUG_H
#define HPCI_COUNT_PERF_HOTPLUG_H

#include "count/set.h"

/* Opens new events on stale places whose CPU is online again. Call it just after a reading. */
void hpci_hotplug_reopen(hpc_counters *set);

/* Looks for a change between readings, without waking the other CPUs, and reopens after one. */
int hpci_hotplug_watch(hpc_counters *set);

#endif
