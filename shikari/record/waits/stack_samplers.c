#include "shikari/record/waits/stack_samplers.h"

#include "base/clock.h"
#include "cli/exit.h"
#include "shikari/record/unwind/unwind.h"

/* Events that are further apart than this cost under 1% of a CPU. */
#define FREQUENT (200 * HPCI_MICROSECOND)

enum {
    /* Less than glibc keeps above a thread's first frame, so the copy meets no unmapped page. */
    SHORT_BYTES = 3584
};

int stack_samplers_open(struct stack_samplers *stacks, struct samplers *samplers, const char *event,
                        struct hpc_sampler_opts opts, const struct source_request *request)
{
    const bool adapts = hpc_target_kind(opts.target) == HPC_TARGET_COMMAND && !request->stack_bytes;

    opts.flags |= HPC_SAMPLER_STACK | HPC_SAMPLER_CALLERS |
                  (stacks->kernel_frames ? 0 : HPC_SAMPLER_NO_KERNEL_CHAIN);
    opts.stack_bytes = request->stack_bytes ? request->stack_bytes : opts.stack_bytes;
    opts.buffer_bytes = request->buffer_bytes;
    stacks->first = samplers->count;
    int status = samplers_add(samplers, event, opts);
    opts.flags |= HPC_SAMPLER_PAUSED;
    opts.stack_bytes = SHORT_BYTES;
    if (status >= 0 && adapts)
        status = samplers_add(samplers, event, opts);
    stacks->count = status < 0 ? 0 : samplers->count - stacks->first;
    return status;
}

int stack_samplers_begin(const struct stack_samplers *stacks, struct ring_drainer *drainer)
{
    return stacks->count > 1 ? ring_drainer_switch(drainer, stacks->first + 1, false) : 0;
}

static uint32_t unwind(const struct stack_samplers *stacks, int32_t pid, struct hpc_sample sample,
                       bool *truncated)
{
    if (!stacks->kernel_frames && sample.registers && sample.stack_bytes > 0) {
        sample.flags &= ~(uint32_t)HPC_SAMPLE_KERNEL;
        sample.address = sample.registers[UNWIND_PC];
    }
    return (uint32_t)recorder_unwind(stacks->recorder, pid, &sample, truncated);
}

/* Leaves the whole stack as the one that was unwound last. */
static void try_short_copy(struct stack_samplers *stacks, const struct hpc_record *record,
                           uint32_t whole)
{
    struct hpc_sample shortened = *record->sample;

    shortened.stack_bytes = SHORT_BYTES;
    if (unwind(stacks, record->pid, shortened, NULL) == whole) {
        or_die(hpci_map_put(&stacks->shallow, whole, 1));
        return;
    }
    stacks->has_deep = true;
    unwind(stacks, record->pid, *record->sample, NULL);
}

uint32_t stack_samplers_unwind(struct stack_samplers *stacks, const struct hpc_record *record,
                               bool *is_cut)
{
    const size_t copied = record->sample->stack_bytes;
    bool truncated = false;
    const uint32_t stack = unwind(stacks, record->pid, *record->sample, &truncated);

    stacks->taken++;
    *is_cut = stacks->count > 1 && truncated && copied == SHORT_BYTES &&
              !hpci_map_find(&stacks->shallow, stack);
    stacks->has_cut |= *is_cut;
    if (stacks->copying == COPYING_LONG_ON_TRIAL && !stacks->has_deep && copied > SHORT_BYTES &&
        !hpci_map_find(&stacks->shallow, stack))
        try_short_copy(stacks, record, stack);
    return stack;
}

static enum copying next_copying(const struct stack_samplers *stacks, uint64_t now)
{
    if (stacks->has_cut || stacks->taken * FREQUENT < now - stacks->since)
        return COPYING_LONG;
    return stacks->copying == COPYING_LONG || stacks->has_deep ? COPYING_LONG_ON_TRIAL
                                                               : COPYING_SHORT;
}

/* Starting or stopping a sampler visits every thread, which in a crowd takes too long. */
int stack_samplers_review(struct stack_samplers *stacks, struct ring_drainer *drainer, uint64_t now)
{
    if (stacks->count < 2)
        return 0;
    const enum copying next =
        ring_drainer_is_crowded(drainer) ? COPYING_LONG : next_copying(stacks, now);
    const bool is_short = next == COPYING_SHORT, was_short = stacks->copying == COPYING_SHORT;

    stacks->copying = next;
    stacks->has_deep = false;
    stacks->since = now;
    stacks->taken = 0;
    if (is_short == was_short)
        return 0;
    /* The two overlap, so that no event goes without a stack. */
    const int status = ring_drainer_switch(drainer, stacks->first + is_short, true);
    return status < 0 ? status : ring_drainer_switch(drainer, stacks->first + was_short, false);
}

void stack_samplers_forget_stacks(struct stack_samplers *stacks)
{
    hpci_map_free(&stacks->shallow);
}
