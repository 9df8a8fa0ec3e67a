/* The final counts of threads that inherited their events, which the kernel reports as each ends.
 * They are the only trace of a thread too short to be found in procfs. */
#ifndef HPCI_COUNT_PERF_EXITS_H
#define HPCI_COUNT_PERF_EXITS_H

#include "count/set.h"

/* Whether to listen, which takes whole places on each CPU: not for a target of very many threads.
 */
bool hpci_exits_affordable(const hpc_counters *set);

/* Listens on the set's whole places, as far as locked memory allows. Fails only for memory. */
int hpci_exits_open(hpc_counters *set);
void hpci_exits_close(hpc_counters *set);

/* Gives the counts and names in the waiting reports to their threads' places. */
int hpci_exits_drain(hpc_counters *set);

#endif
