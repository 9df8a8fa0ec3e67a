/* What the sources that use libhpc's sampler share: opening it, keeping the recorder told of
 * processes and mappings, and accounting for what the samples miss. */
#ifndef SHIKARI_RECORD_SAMPLING_H
#define SHIKARI_RECORD_SAMPLING_H

#include "shikari/record/cpu_time.h"
#include "shikari/record/ring_drainer.h"
#include "shikari/record/sampled_event.h"
#include "shikari/record/samplers.h"

/* Set `recorder` and `request`, and leave the rest zero. */
struct sampling {
    struct recorder *recorder;
    const struct source_request *request;
    struct ring_drainer *drainer;
    HPCI_ARRAY(struct sampled_event) events; /* each has the weight of its index */
    size_t current;                          /* the event of the record that is being taken */
    size_t helper_count; /* of the samplers that follow: their losses are the first event's */
    struct cpu_time cpu_time;
    uint64_t threads;     /* that have been seen, or somewhat more */
    uint64_t measured_ns; /* by the reference, if there is one: see samplers.h */
    uint64_t next_account, next_coverage;
    bool has_reference, is_cramped;
    bool has_switches;
    bool has_hidden; /* a program, of which the first gets a note */
    bool has_paused; /* the source sets it when it stops the sampler before the end */
};

/* Opens the samplers as samplers_open() does, and declares a weight for each event. */
int sampling_open(struct sampling *sampling, const hpc_target *target, const char *fallback,
                  uint32_t flags);
/* Its second half, for a source that opens the samplers itself. Where there is no reference, it may
 * add some after the events', whose records go only to `take`. */
int sampling_adopt(struct sampling *sampling, const hpc_target *target,
                   const struct samplers *samplers);
void sampling_close(struct sampling *sampling);

/* Passes each waiting record to the recorder, if it tells of a process, and then to `take`. */
int sampling_drain(struct sampling *sampling,
                   int (*take)(void *self, const struct hpc_record *record), void *self);

/* During `take`: the events that the sample stands for, in the weight `current`. */
uint64_t sampling_weight(const struct sampling *sampling, const struct hpc_sample *sample);

/* After the last stop and drain: the final figures and notes. */
void sampling_finish(struct sampling *sampling);

#endif
