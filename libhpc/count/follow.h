/* Keeps a set that is split by thread or process up with the target's threads. */
#ifndef HPCI_COUNT_FOLLOW_H
#define HPCI_COUNT_FOLLOW_H

#include "count/set.h"

/* Opens the list of the target's processes, unless it is open. */
int hpci_follow_open(hpc_counters *set);
void hpci_follow_close(hpc_counters *set);

/* Finds a thread's place, or adds a closed one. */
int hpci_follow_thread(hpc_counters *set, struct hpci_task task, struct hpci_place **place);

/* Gives each new thread a place, and ends those of threads that have gone. */
int hpci_follow(hpc_counters *set);

/* Gives the part "other" what no thread's place has counted. Call it as an interval ends. */
void hpci_follow_settle(hpc_counters *set);

/* From now on, what the present threads did earlier may not be added to their counts. */
void hpci_follow_mark_old(hpc_counters *set);

#endif
