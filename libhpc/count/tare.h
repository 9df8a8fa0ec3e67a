/* The cost of an empty start-stop span. */
#ifndef HPCI_COUNT_TARE_H
#define HPCI_COUNT_TARE_H

#include "count/set.h"

/* Leaves it in the set's `tare`, and the counts so far as they were. */
int hpci_tare_measure(hpc_counters *set);

#endif
