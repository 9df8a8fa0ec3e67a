/* What the sources that use libhpc's sampler share: opening it, keeping the recorder told of
 * processes and mappings, and accounting for what the samples miss. */
#ifndef SHIKARI_RECORD_FEED_H
#define SHIKARI_RECORD_FEED_H

#include "shikari/record/cpu_time.h"
#include "shikari/record/ring_drainer.h"
#include "shikari/record/source.h"

/* Set `recorder` and `request`, and leave the rest zero. */
struct feed {
    struct recorder *recorder;
    const struct source_request *request;
    struct ring_drainer *pump;
    struct hpc_sampler_info info; /* as of the last accounting */
    struct cpu_time cpu_time;
    uint64_t sampled_events;
    uint64_t empty_copies; /* user-mode samples for which the kernel could copy no stack */
    uint64_t next_account;
    bool has_hidden; /* a program, of which the first gets a note */
    bool has_paused; /* the source sets it when it stops the sampler before the end */
};

/* Opens a sampler on the first of `events` (alternatives between '|') that can be sampled; NULL
 * means time. If none can, the failure is that of the last. */
hpc_sampler *feed_open_first(const char *events, const struct hpc_sampler_opts *opts);

/* `flags` are added to those that unwinding needs. */
int feed_open(struct feed *feed, const hpc_target *target, const char *events, uint32_t flags);
void feed_close(struct feed *feed);

/* Passes each waiting record to the recorder, if it tells of a process, and then to `take`. */
int feed_drain(struct feed *feed, int (*take)(void *self, const struct hpc_record *record),
               void *self);

/* After the last stop and drain: the final figures and notes. */
void feed_finish(struct feed *feed);

#endif
