/* The samplers on the scheduler's tracepoints that tell who wakes whom.
 *
 * The kernel reports a wake-up on the waker's side, which may be anywhere on the machine. Stacks
 * are costly, so each sampler takes only the one that its wake-ups need. */
#ifndef SHIKARI_RECORD_WAITS_WAKE_SAMPLERS_H
#define SHIKARI_RECORD_WAITS_WAKE_SAMPLERS_H

#include "shikari/record/tracepoint.h"
#include "shikari/record/waits/stack_samplers.h"

enum wake_sampler {
    WAKES_BY_THREADS,    /* of the whole machine, with no stack */
    WAKES_BY_INTERRUPTS, /* of the whole machine, with the kernel's chain */
    /* Fields have the IDs of the first PID namespace. In any other, this one pairs them with ours.
     */
    SWITCHES_WITH_IDS,
};

/* Set up `stacks`, and leave the rest zero. */
struct wake_samplers {
    struct stack_samplers stacks; /* of the target's threads; these come last */
    bool has_ids;                 /* SWITCHES_WITH_IDS is among them */
    hpc_target *machine;
    size_t first, count;           /* their indexes among the recording's samplers */
    struct tracepoint_field woken; /* the ID of the thread that is woken */
    struct tracepoint_field own;   /* the ID of the sample's thread */
};

/* Adds all of them to `samplers`, or fails and adds none. */
int wake_samplers_open(struct wake_samplers *wakes, struct samplers *samplers,
                       const hpc_target *target, const struct source_request *request);

/* After the samplers have been closed. */
void wake_samplers_free(struct wake_samplers *wakes);

#endif
