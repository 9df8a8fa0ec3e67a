/* Reads kernel groups into words. These are steps of count/backend.h. */
#ifndef HPCI_COUNT_PERF_READING_H
#define HPCI_COUNT_PERF_READING_H

#include "count/set.h"

struct hpci_reader hpci_groups_reader(hpc_counters *set);

/* It also sets the clock, to the moment at which the groups were read. */
int hpci_groups_read(hpc_counters *set);
int hpci_groups_read_place(hpc_counters *set, struct hpci_place *place);

#endif
