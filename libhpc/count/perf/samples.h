/* For rows by event, the kernel samples each thread's whole group at the end of every period. These
 * are steps of count/backend.h. */
#ifndef HPCI_COUNT_PERF_SAMPLES_H
#define HPCI_COUNT_PERF_SAMPLES_H

#include "count/set.h"

void hpci_samples_fetch(hpc_counters *set, struct hpci_place *place);
bool hpci_samples_peek(hpc_counters *set, struct hpci_place *place, uint64_t *time);
void hpci_samples_take(hpc_counters *set, struct hpci_place *place);

#endif
