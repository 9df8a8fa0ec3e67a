/* One thread's regions: its counters, its open regions and its ledger. */
#ifndef HPCI_REGION_TRACK_H
#define HPCI_REGION_TRACK_H

#include "kernel/span_clock.h"
#include "region/ledger.h"

enum {
    HPCI_REGION_MAX_NAME = 4095,
    HPCI_REGION_MAX_NAMES = 1000000,
    HPCI_REGION_MAX_DEPTH = 65536,
    HPCI_REGION_RECENT = 64,
};

/* An open region. Three spans follow it: see track.c. */
struct hpci_open_region {
    struct hpci_account *account;
    bool has_children;
    uint64_t spans[];
};

struct hpci_track {
    const struct hpci_region_setup *setup;
    hpc_counters *counters; /* NULL if there are only times */
    atomic_bool lock;       /* held to change the ledger, and by other threads to read it */
    struct hpci_ledger ledger;
    struct hpci_account *recent[HPCI_REGION_RECENT]; /* by the address of the name */
    struct hpci_span_clock clock;
    char *frames;
    size_t frame_size;
    size_t depth;
    size_t capacity;
    uint64_t brackets; /* ended so far */
    uint64_t parents;  /* made so far */
    bool blind;        /* a snapshot has failed */
    uint64_t *paused;  /* a span: all that went into allocating, which no region is charged */
    uint64_t *now;     /* scratch: a snapshot, a span and values */
    uint64_t *span;
    struct hpc_value *values;
    struct hpci_track *at_fork; /* in a forked child, this thread's track in the parent */
    struct hpci_track *next;    /* for the owner's list */
    struct hpci_track **link;
};

/* For the calling thread. If its counters cannot be opened, it has none and the last error says
 * why. NULL when out of memory. */
struct hpci_track *hpci_track_open(const struct hpci_region_setup *setup);

int hpci_track_begin(struct hpci_track *track, const char *name);
int hpci_track_end(struct hpci_track *track, const char *name);

/* Bracket the reading of another thread's ledger. */
void hpci_track_lock(struct hpci_track *track);
void hpci_track_unlock(struct hpci_track *track);

void hpci_track_close(struct hpci_track *track);

#endif
