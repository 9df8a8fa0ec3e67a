/* One thread's regions: its counters, its open regions and its totals. */
#ifndef HPCI_REGION_THREAD_H
#define HPCI_REGION_THREAD_H

#include "count/snapshot.h"
#include "kernel/fork_guard.h"
#include "kernel/span_clock.h"
#include "region/totals.h"

#include <pthread.h>

enum {
    HPCI_REGION_MAX_NAME = 4095,
    HPCI_REGION_MAX_NAMES = 1000000,
    HPCI_REGION_MAX_DEPTH = 65536,
    HPCI_REGION_RECENT = 64,
};

/* An open region. Three deltas follow it: see thread.c. */
struct hpci_open_region {
    struct hpci_totals *totals;
    bool has_children;
    uint64_t deltas[];
};

struct hpci_region_thread {
    const struct hpci_region_setup *setup;
    hpc_counters *counters; /* NULL if there are only times */
    struct hpci_reader reader;
    struct hpci_fork_guard guard;
    atomic_uchar lock;          /* over the figures in `map`: see thread.c */
    pthread_mutex_t names_lock; /* held to add to `map`, and by other threads to read it */
    struct hpci_totals_map map;
    struct hpci_totals *recent[HPCI_REGION_RECENT]; /* by the address of the name */
    struct hpci_span_clock clock;
    char *frames;
    size_t frame_size;
    size_t depth;
    size_t capacity;
    uint64_t brackets;  /* ended so far */
    uint64_t parents;   /* made so far */
    size_t uncounted;   /* the frames below this depth have lost their counts */
    uint64_t *overhead; /* a delta: all that went into allocating, which no region is charged */
    uint64_t *now;      /* scratch: a snapshot, a delta and values */
    uint64_t *delta;
    struct hpc_value *values;
    struct hpci_region_thread *at_fork; /* in a forked child, what this thread had in the parent */
    struct hpci_region_thread *next;    /* for the owner's list */
    struct hpci_region_thread **link;
};

/* For the calling thread. If its counters cannot be opened, it has none and the last error says
 * why. NULL when out of memory. */
struct hpci_region_thread *hpci_region_thread_open(const struct hpci_region_setup *setup);

int hpci_region_thread_begin(struct hpci_region_thread *thread, const char *name);
int hpci_region_thread_end(struct hpci_region_thread *thread, const char *name);

/* Bracket the reading of another thread's totals. Pass the result of the one to the other. */
bool hpci_region_thread_lock(struct hpci_region_thread *thread);
void hpci_region_thread_unlock(struct hpci_region_thread *thread, bool locked);

void hpci_region_thread_close(struct hpci_region_thread *thread);

#endif
