#include "shikari/record/waits/wakers.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/procfs.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/symbols/data_names.h"

#include <stdio.h>

/* A process may exec, and its ID may be reused. */
#define OUTSIDER_LIFE (HPCI_SECOND / 10)

/* Just after `stack` has been unwound. */
static const char *own_function(struct wakers *wakers, uint32_t stack)
{
    uint64_t *number = must(hpci_map_slot(&wakers->functions, stack));

    if (!*number) {
        const struct code_address *frames = NULL;
        const size_t count = recorder_last_user_frames(wakers->recorder, &frames);
        hpci_buffer_truncate(&wakers->name, 0);
        name_own_caller(&wakers->name, frames, count);
        const int64_t id = hpci_intern_text(&wakers->names, hpci_buffer_string(&wakers->name));
        or_die(id < 0 ? (int)id : 0);
        *number = (uint64_t)id + 1;
    }
    return hpci_intern_get(&wakers->names, *number - 1);
}

/* Some kernels also give the woken thread a sample, whose stack may be of any process. */
static void take_stack(struct wakers *wakers, struct wake_up *wake_up,
                       const struct hpc_record *record)
{
    if (!waiters_find(wakers->waiters, record->tid) || !record->sample->stack_bytes)
        return;
    wake_up->stack_tid = record->tid;
    wake_up->stack = stack_samplers_unwind(&wakers->samplers.stacks, record, &(bool){false});
    wake_up->function = own_function(wakers, wake_up->stack);
}

static struct waiter *woken_by(const struct wakers *wakers, const struct hpc_sample *sample)
{
    const uint64_t id = tracepoint_number(&wakers->samplers.woken, sample);
    const uint64_t *own_id = wakers->samplers.has_ids ? hpci_map_find(&wakers->own_ids, id) : &id;

    return own_id ? waiters_find(wakers->waiters, (int32_t)*own_id) : NULL;
}

void wakers_take(struct wakers *wakers, size_t sampler, const struct hpc_record *record)
{
    const enum wake_sampler kind = (enum wake_sampler)(sampler - wakers->samplers.first);
    const bool is_stack = stack_samplers_include(&wakers->samplers.stacks, sampler);

    if (record->kind != HPC_RECORD_SAMPLE)
        return;
    if (!is_stack && kind == SWITCHES_WITH_IDS) {
        or_die(hpci_map_put(&wakers->own_ids,
                            tracepoint_number(&wakers->samplers.own, record->sample),
                            (uint32_t)record->tid));
        return;
    }
    struct waiter *woken = woken_by(wakers, record->sample);
    if (!woken)
        return;
    struct wake_up *wake_up = &woken->wake_up;
    if (is_stack) {
        take_stack(wakers, wake_up, record);
        return;
    }
    wake_up->has_come = true;
    wake_up->pid = record->pid;
    wake_up->tid = record->tid;
    wake_up->interrupt =
        kind == WAKES_BY_INTERRUPTS ? interrupts_name(&wakers->interrupts, record->sample) : NULL;
}

/* One in another PID namespace has no ID here, and one that has ended no name. */
static const char *name_outsider(struct wakers *wakers, int32_t pid, uint64_t time)
{
    struct outsider *outsider =
        &wakers->outsiders[(uint32_t)pid % HPCI_COUNT_OF(wakers->outsiders)];
    char name[16];

    if (pid <= 0)
        return "[other process]";
    if (outsider->pid == pid && time < outsider->read_at + OUTSIDER_LIFE)
        return outsider->name;
    *outsider = (struct outsider){.pid = pid, .read_at = time};
    const bool has_name = hpci_proc_read(pid, 0, "comm", name, sizeof name) >= 0;
    snprintf(outsider->name, sizeof outsider->name, "%s (pid %d)",
             has_name ? hpci_trim(name) : "[ended]", pid);
    return outsider->name;
}

static bool has_stack(const struct wake_up *wake_up)
{
    return !wake_up->interrupt && wake_up->function && wake_up->stack_tid == wake_up->tid;
}

const char *wakers_name(struct wakers *wakers, const struct waiter *waiter)
{
    const struct wake_up *wake_up = &waiter->wake_up;
    /* A thread loses its ID late in its exit. */
    const struct waiter *waker =
        waiters_find(wakers->waiters, wake_up->tid > 0 ? wake_up->tid : wake_up->pid);

    if (wake_up->interrupt)
        return wake_up->interrupt;
    if (!waker || !*waker->name)
        return name_outsider(wakers, wake_up->pid, hpci_now());
    hpci_buffer_truncate(&wakers->name, 0);
    if (has_stack(wake_up) && *wake_up->function) {
        hpci_buffer_text(&wakers->name, wake_up->function);
        hpci_buffer_text(&wakers->name, " in ");
    } else if (!has_stack(wake_up) && waker->state == WAITER_EXITED) {
        hpci_buffer_text(&wakers->name, "exit of ");
    }
    hpci_buffer_text(&wakers->name, waker->name);
    return hpci_buffer_string(&wakers->name);
}

uint32_t wakers_stack(struct wakers *wakers, const struct waiter *waiter, const char *name)
{
    const uint32_t outer = waiter->stack;
    const uint32_t inner = has_stack(&waiter->wake_up)
                               ? waiter->wake_up.stack
                               : (uint32_t)recorder_placeholder(wakers->recorder, name);
    uint64_t *joined = must(hpci_map_slot(&wakers->joined, (uint64_t)outer << 32 | inner));

    if (!*joined)
        *joined = recorder_join(wakers->recorder, outer, "[woken by]", inner);
    return (uint32_t)*joined;
}

void wakers_note_losses(const struct wakers *wakers, const struct sampling *sampling)
{
    uint64_t lost = 0;

    for (size_t i = 0; i < wakers->samplers.count; i++)
        lost += ring_drainer_status(sampling->drainer, wakers->samplers.first + i).lost_samples;
    if (lost)
        recorder_note(wakers->recorder,
                      "%s records of wake-ups were lost, so some waits have no waker or a wrong "
                      "one; give a smaller --stack-size, or a larger --buffer-size.",
                      hpci_format_grouped(lost).text);
}

void wakers_forget_stacks(struct wakers *wakers)
{
    stack_samplers_forget_stacks(&wakers->samplers.stacks);
    hpci_map_free(&wakers->functions);
    hpci_map_free(&wakers->joined);
}

void wakers_free(struct wakers *wakers)
{
    wakers_forget_stacks(wakers);
    wake_samplers_free(&wakers->samplers);
    interrupts_free(&wakers->interrupts);
    hpci_map_free(&wakers->own_ids);
    hpci_intern_free(&wakers->names);
    hpci_buffer_free(&wakers->name);
}
