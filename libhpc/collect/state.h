/* The inside of a collector. */
#ifndef HPCI_COLLECT_STATE_H
#define HPCI_COLLECT_STATE_H

#include "base/error.h"
#include "collect/jitter.h"
#include "collect/rows.h"
#include "kernel/interruptions.h"

#include <stdatomic.h>

struct hpc_collector {
    struct hpci_rows rows;
    uint64_t interval;
    pthread_t thread;
    bool has_thread;
    atomic_int callers; /* waiting for the lock, which a thread that is behind would not let go */

    pthread_mutex_t lock;                /* guards the set and all below */
    struct hpci_interruptions of_caller; /* to restore when a caller gives up the lock */
    pthread_cond_t changed;
    bool finished;
    uint64_t deadline;
    uint64_t missed; /* since the last row */
    struct hpc_collector_stats stats;
    struct hpci_jitter jitter;
    int failure; /* what ended the stream early */
    char failure_text[HPCI_ERROR_SIZE];
};

#endif
