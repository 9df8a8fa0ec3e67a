/* What the sources that use libhpc's sampler share: opening it, keeping the recorder told of
 * processes and mappings, and accounting for what the samples miss. */
#ifndef SHIKARI_RECORD_SAMPLING_H
#define SHIKARI_RECORD_SAMPLING_H

#include "shikari/record/cpu_time.h"
#include "shikari/record/ring_drainer.h"
#include "shikari/record/source.h"

/* Set `recorder` and `request`, and leave the rest zero. */
struct sampling {
    struct recorder *recorder;
    const struct source_request *request;
    struct ring_drainer *drainer;
    struct hpc_sampler_info info; /* as of the last accounting */
    struct cpu_time cpu_time;
    uint64_t sampled_events;
    uint64_t threads;      /* that have been seen, or somewhat more */
    uint64_t empty_copies; /* user-mode samples for which the kernel could copy no stack */
    uint64_t next_account;
    bool has_hidden; /* a program, of which the first gets a note */
    bool has_paused; /* the source sets it when it stops the sampler before the end */
};

/* Opens a sampler on the first of `events` (alternatives between '|') that can be sampled; NULL
 * means time. If none can, the failure is that of the last. */
hpc_sampler *sampling_open_first(const char *events, const struct hpc_sampler_opts *opts);

/* `flags` are added to those that unwinding needs. */
int sampling_open(struct sampling *sampling, const hpc_target *target, const char *events,
                  uint32_t flags);
void sampling_close(struct sampling *sampling);

/* Passes each waiting record to the recorder, if it tells of a process, and then to `take`. */
int sampling_drain(struct sampling *sampling,
                   int (*take)(void *self, const struct hpc_record *record), void *self);

/* After the last stop and drain: the final figures and notes. */
void sampling_finish(struct sampling *sampling);

#endif
