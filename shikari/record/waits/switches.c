#include "shikari/record/waits/switches.h"

#include "shikari/store/waits.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>

/* A long wait is stored in pieces, so that a killed recorder loses little of it. */
#define LONGEST_PIECE HPCI_SECOND

static const char *const state_names[] = {"running", "blocked", "preempted"};

void switches_init(struct switches *switches, struct recorder *recorder, bool kernel_frames)
{
    const struct stack_samplers stacks = {.recorder = recorder, .kernel_frames = kernel_frames};

    *switches = (struct switches){
        .recorder = recorder,
        .stacks = stacks,
        .locks.recorder = recorder,
        .wakers = {.recorder = recorder,
                   .waiters = &switches->waiters,
                   .samplers.stacks = stacks,
                   .interrupts.kernel = recorder_kernel(recorder)},
    };
}

void switches_free(struct switches *switches)
{
    stack_samplers_forget_stacks(&switches->stacks);
    waiters_free(&switches->waiters);
    locks_free(&switches->locks);
    wakers_free(&switches->wakers);
}

/* The wait from `from` to `to`, as far as it lies in the span being measured, with no weight yet.
 * Its length is 0 if nothing does. */
static struct recorder_sample sample_of(struct switches *switches, const struct waiter *waiter,
                                        uint64_t from, uint64_t to, const char *waker)
{
    const uint64_t start = MAX(from, switches->span_start);
    const bool is_blocked = waiter->state == WAITER_BLOCKED;

    if (!waiter_is_waiting(waiter) || !switches->measuring || to <= start)
        return (struct recorder_sample){0};
    return (struct recorder_sample){
        .time = start,
        .length = to - start,
        .pid = waiter->pid,
        .tid = waiter->tid,
        .cpu = waiter->cpu,
        .stack = waiter->stack,
        .details[WAITS_STATE] = state_names[waiter->state],
        .details[WAITS_LOCK] = is_blocked ? locks_name(&switches->locks, &waiter->lock) : NULL,
        .details[WAITS_WAKER] = is_blocked ? waker : NULL,
        .data.address = is_blocked && switches->keeps_addresses ? waiter->lock.address : 0,
    };
}

static void store_piece(struct switches *switches, struct waiter *waiter, uint64_t time,
                        const char *waker)
{
    struct recorder_sample sample = sample_of(switches, waiter, waiter->since, time, waker);

    if (!sample.length)
        return;
    sample.weights[WAITS_TIME] = waiter->state == WAITER_BLOCKED ? sample.length : 0;
    sample.weights[WAITS_WALL] = sample.length;
    recorder_emit(switches->recorder, &sample);
    waiter->since = time;
}

static void store_unfinished(struct switches *switches, struct waiter *waiter, uint64_t time)
{
    store_piece(switches, waiter, time, wakers_are_known(&switches->wakers) ? STILL_WAITING : NULL);
}

static void store_woken(struct switches *switches, const struct waiter *waiter, uint64_t time,
                        const char *waker)
{
    struct recorder_sample sample = sample_of(switches, waiter, waiter->began, time, waker);

    if (!sample.length)
        return;
    sample.stack = wakers_stack(&switches->wakers, waiter, waker);
    sample.summed = true;
    sample.weights[WAITS_WOKEN] = sample.length;
    recorder_emit(switches->recorder, &sample);
}

static void end_wait(struct switches *switches, struct waiter *waiter, uint64_t time)
{
    const bool has_waker = waiter->state == WAITER_BLOCKED && waiter->wake_up.has_come;
    const char *waker = has_waker ? wakers_name(&switches->wakers, waiter) : NULL;

    /* It woke before /proc had answered, so the stack may be that of a later wait. */
    if (time < waiter->looked_at && waiter->cut_stack)
        waiter->stack = waiter->cut_stack;
    else if (time < waiter->looked_at)
        waiter_forget_stack(waiter);
    store_piece(switches, waiter, time, waker);
    if (waker)
        store_woken(switches, waiter, time, waker);
    waiter_enter(waiter, WAITER_RUNNING, time);
}

static int store_running(struct switches *switches, const struct hpc_record *record)
{
    if (!switches->measuring || record->time < switches->span_start)
        return 0;
    struct recorder_sample sample = {
        .time = record->time,
        .pid = record->pid,
        .tid = record->tid,
        .cpu = (int32_t)record->cpu,
        .stack = (uint32_t)recorder_unwind(switches->recorder, record->pid, record->sample, NULL),
        .details[WAITS_STATE] = state_names[WAITER_RUNNING],
        .weights[WAITS_WALL] = record->sample->period,
    };
    return recorder_emit(switches->recorder, &sample);
}

static void take_stack(struct switches *switches, struct waiter *waiter,
                       const struct hpc_record *record)
{
    struct futex_call call;
    bool is_cut = false;

    waiter_forget_stack(waiter);
    waiter->sampled_at = record->time;
    waiter->stack = stack_samplers_unwind(&switches->stacks, record, &is_cut);
    waiter->cut_stack = is_cut ? waiter->stack : STACK_EMPTY;
    if (futex_call_from_registers(&call, record->sample))
        waiter_find_lock(waiter, &switches->waiters, &switches->locks, &call, false);
}

/* A thread that acts is running. If it seemed to wait, the record of its waking was lost, and so
 * is the length of that wait. */
static void follow_switch(struct switches *switches, struct waiter *waiter,
                          const struct hpc_record *record)
{
    if (record->kind == HPC_RECORD_RESUMED) {
        end_wait(switches, waiter, record->time);
        return;
    }
    if (waiter_is_waiting(waiter))
        waiter_enter(waiter, WAITER_RUNNING, record->time);
    waiter->cpu = (int32_t)record->cpu;
    if (record->kind == HPC_RECORD_SWITCH_STACK) {
        take_stack(switches, waiter, record);
    } else if (record->kind != HPC_RECORD_SAMPLE) {
        overhead_add_switch(&switches->overhead, waiter->sampled_at, record->time);
        waiter_enter(waiter, record->kind == HPC_RECORD_BLOCKED ? WAITER_BLOCKED : WAITER_PREEMPTED,
                     record->time);
    }
}

static void follow_name(const struct waiters *waiters, struct waiter *waiter,
                        const struct hpc_record *record)
{
    const struct waiter *parent =
        record->kind == HPC_RECORD_FORK ? waiters_find(waiters, record->parent_tid) : NULL;

    if (parent)
        memmove(waiter->name, parent->name, sizeof waiter->name);
    else if (record->name)
        snprintf(waiter->name, sizeof waiter->name, "%s", record->name);
}

int switches_take(struct switches *switches, const struct hpc_record *record)
{
    if (record->tid <= 0 || record->mapping || record->kind == HPC_RECORD_LOST)
        return record->kind == HPC_RECORD_SAMPLE ? store_running(switches, record) : 0;
    struct waiter *waiter = waiters_find_or_add(&switches->waiters, record->pid, record->tid);
    follow_name(&switches->waiters, waiter, record);
    switch (record->kind) {
    case HPC_RECORD_FORK:
    case HPC_RECORD_EXEC:
        waiter_enter(waiter, WAITER_RUNNING, record->time);
        return 0;
    case HPC_RECORD_EXIT:
        waiter_enter(waiter, WAITER_EXITED, record->time);
        return 0;
    case HPC_RECORD_SAMPLE:
    case HPC_RECORD_SWITCH_STACK:
    case HPC_RECORD_BLOCKED:
    case HPC_RECORD_PREEMPTED:
    case HPC_RECORD_RESUMED:
        if (waiter->state != WAITER_EXITED)
            follow_switch(switches, waiter, record);
        return record->kind == HPC_RECORD_SAMPLE ? store_running(switches, record) : 0;
    default:
        return 0;
    }
}

int switches_look_into(struct switches *switches, struct waiter *waiter,
                       struct blocked_thread *thread, bool may_interrupt)
{
    const int found = blocked_thread_find(thread, waiter->pid, waiter->tid);
    struct futex_call call;
    bool truncated = false;

    if (found <= 0)
        return found;
    const uint32_t stack =
        blocked_thread_unwind(thread, switches->recorder, may_interrupt, &truncated);
    if (!waiter->cut_stack || !truncated)
        waiter->stack = stack;
    if (!waiter->cut_stack && thread->call == SYS_futex &&
        futex_call_from_arguments(&call, thread->arguments))
        waiter_find_lock(waiter, &switches->waiters, &switches->locks, &call, true);
    return found;
}

void switches_review(struct switches *switches, uint64_t now)
{
    for (size_t i = switches->waiters.all.count; i-- > 0;) {
        struct waiter *waiter = &switches->waiters.all.items[i];
        uint64_t age = now > waiter->since ? now - waiter->since : 0;
        bool lacks_stack =
            (waiter->stack == STACK_EMPTY || waiter->cut_stack) && !waiter->looked_at;

        if (waiter->state == WAITER_BLOCKED && lacks_stack && age >= REVIEW_INTERVAL) {
            switches_look_into(switches, waiter, &(struct blocked_thread){0}, false);
            waiter->looked_at = hpci_now();
        } else if (waiter->state == WAITER_EXITED && age >= LONGEST_PIECE) {
            waiters_remove(&switches->waiters, waiter);
        } else if (age >= LONGEST_PIECE && now >= switches->span_start + LONGEST_PIECE) {
            store_unfinished(switches, waiter, now);
        }
    }
}

void switches_pause(struct switches *switches, uint64_t time)
{
    HPCI_EACH(waiter, &switches->waiters.all)
        store_unfinished(switches, waiter, time);
    switches->measuring = false;
}

void switches_renew_stacks(struct switches *switches)
{
    HPCI_EACH(waiter, &switches->waiters.all) {
        waiter->stack = recorder_renew(switches->recorder, waiter->stack);
        waiter->cut_stack = recorder_renew(switches->recorder, waiter->cut_stack);
        waiter->wake_up.stack = recorder_renew(switches->recorder, waiter->wake_up.stack);
    }
    stack_samplers_forget_stacks(&switches->stacks);
    locks_forget_stacks(&switches->locks);
    wakers_forget_stacks(&switches->wakers);
}
