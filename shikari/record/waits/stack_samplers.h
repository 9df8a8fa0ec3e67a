/* Takes stacks at an event of the scheduler, which may come a million times a second.
 *
 * Copying a stack costs as much as the switch itself, mostly because the copy goes on far beyond
 * the frames, and the size of a sampler's copies is fixed. So there are two samplers. The one with
 * short copies takes over while the event is frequent and all its stacks would fit. */
#ifndef SHIKARI_RECORD_WAITS_STACK_SAMPLERS_H
#define SHIKARI_RECORD_WAITS_STACK_SAMPLERS_H

#include "base/map.h"
#include "shikari/record/ring_drainer.h"
#include "shikari/record/samplers.h"

enum copying {
    COPYING_LONG,
    COPYING_LONG_ON_TRIAL, /* each new stack is also unwound from a short part of its copy */
    COPYING_SHORT,
};

/* Set the first two, and leave the rest zero. Until it is opened it only unwinds. */
struct stack_samplers {
    struct recorder *recorder;
    bool kernel_frames;
    size_t first, count; /* indexes among the recording's samplers: long copies, and then short */
    enum copying copying;
    bool has_deep;           /* a stack in this trial */
    bool has_cut;            /* a stack, which ends the short copies for good */
    uint64_t since;          /* the last review */
    uint64_t taken;          /* since then */
    struct hpci_map shallow; /* the stacks that are known to fit */
};

/* Adds a sampler on every occurrence of `event` to `samplers`, and the second if the target is a
 * command and the request leaves the size open. It adds to `opts` what unwinding takes. After a
 * failure, the caller closes what has been added. */
int stack_samplers_open(struct stack_samplers *stacks, struct samplers *samplers, const char *event,
                        struct hpc_sampler_opts opts, const struct source_request *request);

static inline bool stack_samplers_include(const struct stack_samplers *stacks, size_t sampler)
{
    return sampler - stacks->first < stacks->count;
}

/* Call after the drainer has started every sampler. */
int stack_samplers_begin(const struct stack_samplers *stacks, struct ring_drainer *drainer);

/* The stack up to the call into the kernel, or with `kernel_frames` beyond it. `is_cut` tells
 * whether it lacks frames because its copy was a short one. */
uint32_t stack_samplers_unwind(struct stack_samplers *stacks, const struct hpc_record *record,
                               bool *is_cut);

/* Changes from one sampler to the other, if it is time to. Call it about every 20 ms. */
int stack_samplers_review(struct stack_samplers *stacks, struct ring_drainer *drainer,
                          uint64_t now);

/* Call when the ids of stacks change, and at the end. */
void stack_samplers_forget_stacks(struct stack_samplers *stacks);

#endif
