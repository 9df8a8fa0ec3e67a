/* Events of memory controllers and other PMUs that count the whole machine. */
#ifndef HPCI_COUNT_PERF_UNCORE_H
#define HPCI_COUNT_PERF_UNCORE_H

#include "count/set.h"

/* Adds, opens and enables a place for each of them on each CPU that its PMU names. */
int hpci_uncore_place(hpc_counters *set);

#endif
