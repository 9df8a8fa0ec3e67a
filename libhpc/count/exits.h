/* The final counts of threads that inherited their events, which the kernel reports as each ends.
 * They are the only trace of a thread too short to be found in procfs. */
#ifndef HPCI_COUNT_EXITS_H
#define HPCI_COUNT_EXITS_H

#include "count/set.h"

/* One member's report from one CPU. */
struct hpci_exit {
    struct hpci_task task;
    size_t group; /* its index among a place's groups */
    size_t member;
    uint64_t count;
    uint64_t running; /* 0 but for a leader */

    /* Or news that the thread has a name, or was started by another, whose name it has. */
    char name[16];
    int started_by;
};

/* Whether to listen, which takes whole places on each CPU: not for a target of very many threads.
 */
bool hpci_exits_affordable(const hpc_counters *set);

/* Listens on the set's whole places, as far as locked memory allows. Fails only for memory. */
int hpci_exits_open(hpc_counters *set);
void hpci_exits_close(hpc_counters *set);

/* Hands each waiting report to `take`, until that fails. */
int hpci_exits_drain(hpc_counters *set, int (*take)(hpc_counters *, const struct hpci_exit *));

#endif
