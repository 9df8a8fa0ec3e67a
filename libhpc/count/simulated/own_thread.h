/* Simulated counts of the calling thread. */
#ifndef HPCI_COUNT_SIMULATED_OWN_THREAD_H
#define HPCI_COUNT_SIMULATED_OWN_THREAD_H

#include "count/set.h"

int hpci_own_thread_open(hpc_counters *set);
struct hpci_reader hpci_own_thread_reader(hpc_counters *set);

#endif
