/* Opens the samplers of a recording, one for each event. */
#ifndef SHIKARI_RECORD_SAMPLERS_H
#define SHIKARI_RECORD_SAMPLERS_H

#include "shikari/record/source.h"

enum {
    SAMPLERS_MAX = RECORDER_MAX_WEIGHTS + 1
};

/* Only the first reports mappings, threads and switches. Where events may have to take turns for
 * the counters, one more follows theirs, which takes no samples and is never without a counter: its
 * running time is the time for which the target was measured. */
struct samplers {
    hpc_sampler *all[SAMPLERS_MAX];
    size_t count, event_count;
    bool has_reference;
    bool is_cramped; /* the locked-memory limit made the buffers smaller */
};

/* Opens a sampler on the first of `events` (alternatives between '|') that can be sampled; NULL
 * means time. If none can, the failure is that of the last. */
hpc_sampler *samplers_open_first(const char *events, const struct hpc_sampler_opts *opts);

/* For the request's events, or for `fallback` if it names none. `flags` are added to those that
 * unwinding needs. The caller closes the samplers, unless this fails. */
int samplers_open(struct samplers *samplers, const struct source_request *request,
                  const char *fallback, const hpc_target *target, uint32_t flags);

/* Adds a sampler on every occurrence of an event, which has no weight. */
int samplers_add(struct samplers *samplers, const char *event, struct hpc_sampler_opts opts);

/* Closes the samplers from this index on. */
void samplers_close_from(struct samplers *samplers, size_t first);

/* Whether the event needs one of the processor's counters. */
bool sampler_needs_counter(const struct hpc_sampler_info *info);

#endif
