/* Decides where a set's events go for its target and split, and opens them there. */
#ifndef HPCI_COUNT_DISTRIBUTE_H
#define HPCI_COUNT_DISTRIBUTE_H

#include "count/set.h"

/* Opens and enables everything. Where the kernel refuses, it changes the layout and begins again:
 * a group is split, an event read from another source or, with `allow_absent`, left out. */
int hpci_distribute(hpc_counters *set, bool allow_absent);

/* Undoes it. */
void hpci_unplace(hpc_counters *set);

#endif
