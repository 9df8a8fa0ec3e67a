/* Keeps a set that is split by thread or process up with the target's threads. */
#ifndef HPCI_COUNT_FOLLOW_H
#define HPCI_COUNT_FOLLOW_H

#include "count/set.h"

/* Gives each new thread a place, and ends those of threads that have gone. */
int hpci_follow(hpc_counters *set);

/* Gives the part "other" what no thread's place has counted. Call it just after a lap. */
void hpci_follow_settle(hpc_counters *set);

/* From now on, what the present threads did earlier may not be added to their counts. */
void hpci_follow_age(hpc_counters *set);

#endif
