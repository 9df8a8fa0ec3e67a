#include "shikari/record/waits/waits.h"

#include "cli/exit.h"
#include "shikari/record/waits/switches.h"
#include "shikari/store/waits.h"

#include <unistd.h>

struct waits {
    struct sampling sampling;
    struct switches switches;
    bool wants_wakers;
    uint64_t attached_at, next_review;
};

static void *create(struct recorder *recorder, const struct source_request *request,
                    bool kernel_frames, bool wants_wakers)
{
    if (request->events) {
        hpci_fail(EINVAL, "waits are measured in time, not in events; leave out -e");
        return NULL;
    }
    struct waits *waits = must(calloc(1, sizeof *waits));
    waits->sampling = (struct sampling){.recorder = recorder, .request = request};
    waits->wants_wakers = wants_wakers;
    switches_init(&waits->switches, recorder, kernel_frames);
    waits->switches.keeps_addresses = request->addresses;
    return waits;
}

static void *waits_create(struct recorder *recorder, const struct source_request *request)
{
    return create(recorder, request, false, true);
}

static void *kernel_waits_create(struct recorder *recorder, const struct source_request *request)
{
    return create(recorder, request, true, true);
}

static void *wall_create(struct recorder *recorder, const struct source_request *request)
{
    return create(recorder, request, false, false);
}

static int take(void *self, const struct hpc_record *record)
{
    struct waits *waits = self;

    if (waits->sampling.current == 0)
        return switches_take(&waits->switches, record);
    if (!stack_samplers_include(&waits->switches.stacks, waits->sampling.current)) {
        wakers_take(&waits->switches.wakers, waits->sampling.current, record);
    } else if (record->kind == HPC_RECORD_SAMPLE) {
        struct hpc_record stack = *record;
        stack.kind = HPC_RECORD_SWITCH_STACK;
        return switches_take(&waits->switches, &stack);
    }
    return 0;
}

static int review(struct waits *waits, uint64_t now)
{
    struct switches *switches = &waits->switches;
    struct ring_drainer *drainer = waits->sampling.drainer;
    const int status = stack_samplers_review(&switches->stacks, drainer, now);

    switches_review(switches, now);
    waits->next_review = hpci_now() + REVIEW_INTERVAL;
    return status < 0 ? status
                      : stack_samplers_review(&switches->wakers.samplers.stacks, drainer, now);
}

static int waits_poll(void *self)
{
    struct waits *waits = self;
    uint64_t now = hpci_now();
    int status = sampling_drain(&waits->sampling, take, waits);

    if (status < 0 || now < waits->next_review)
        return status;
    return review(waits, recorder_settled(waits->sampling.recorder, now));
}

static bool is_measured(const hpc_target *target, int32_t tid)
{
    const int *tids = NULL;
    size_t count = hpc_target_threads(target, &tids);

    for (size_t i = 0; i < count; i++)
        if (tids[i] == tid)
            return true;
    return hpc_target_kind(target) == HPC_TARGET_PROCESSES;
}

typedef HPCI_ARRAY(struct blocked_thread) blocked_list;

/* Before the sampler starts, because an interruption would show as a waking. */
static blocked_list unwind_blocked(struct waits *waits, const hpc_target *target)
{
    blocked_list blocked = {0};

    HPCI_EACH(waiter, &waits->switches.waiters.all) {
        struct blocked_thread thread = {.pid = waiter->pid, .tid = waiter->tid};
        if (!is_measured(target, waiter->tid))
            continue;
        int found = switches_look_into(&waits->switches, waiter, &thread, true);
        if (found == -EPERM || found == -EACCES)
            recorder_note(waits->sampling.recorder,
                          "Threads that were already blocked are missing until they wake: looking "
                          "into them takes the right to ptrace; record as root.");
        or_die(HPCI_PUSH(&blocked, thread));
    }
    return blocked;
}

static int start(struct waits *waits)
{
    struct ring_drainer *drainer = waits->sampling.drainer;
    int status = ring_drainer_start(drainer);

    if (status >= 0)
        status = stack_samplers_begin(&waits->switches.stacks, drainer);
    return status < 0 ? status
                      : stack_samplers_begin(&waits->switches.wakers.samplers.stacks, drainer);
}

/* A thread that is hung never switches, so the kernel would never mention it. */
static int start_with_blocked(struct waits *waits, const hpc_target *target)
{
    int status = sampling_drain(&waits->sampling, take, waits);
    blocked_list blocked = unwind_blocked(waits, target);

    if (status >= 0)
        status = start(waits);
    HPCI_EACH(before, &blocked) {
        struct waiter *waiter =
            waiters_find_or_add(&waits->switches.waiters, before->pid, before->tid);
        enum blocked_thread_change change = blocked_thread_check(before);
        if (change == BLOCKED_ELSEWHERE)
            waiter_forget_stack(waiter);
        waiter_enter(waiter, change == BLOCKED_NO_LONGER ? WAITER_RUNNING : WAITER_BLOCKED,
                     hpci_now());
    }
    HPCI_ARRAY_FREE(&blocked);
    return status;
}

static void note_lack_of_privilege(const struct waits *waits)
{
    recorder_note(waits->sampling.recorder,
                  "Without privilege the kernel gives the length of each wait but no stack, so "
                  "only long waits have a stack and a lock, read from /proc; for all, record as "
                  "root or set kernel.perf_event_paranoid to 1. %sThe preset files needs no "
                  "privilege to time reads, writes and syncs.",
                  waits->wants_wakers ? "Wakers need root. " : "");
}

/* Samplers of their own can adapt their copies, but take locked memory that only root has. */
static bool open_with_stacks_apart(struct waits *waits, const hpc_target *target,
                                   struct samplers *samplers)
{
    const struct source_request *request = waits->sampling.request;
    struct stack_samplers *stacks = &waits->switches.stacks;

    if (geteuid() != 0 || hpc_target_kind(target) != HPC_TARGET_COMMAND || request->stack_bytes ||
        samplers_open(samplers, request, "cpu-clock", target,
                      HPC_SAMPLER_SWITCHES | HPC_SAMPLER_NO_SWITCH_STACKS) < 0)
        return false;
    bool is_open = stack_samplers_open(stacks, samplers, "context-switches",
                                       (struct hpc_sampler_opts){.target = target}, request) >= 0;
    for (size_t i = 0; i < samplers->count; i++)
        is_open &= !(hpc_sampler_status(samplers->all[i])->traits & HPC_SAMPLER_IS_CRAMPED);
    if (!is_open)
        samplers_close_from(samplers, 0);
    waits->sampling.helper_count = stacks->count = is_open ? stacks->count : 0;
    return is_open;
}

static int open_with_stacks(struct waits *waits, const hpc_target *target,
                            struct samplers *samplers)
{
    const enum hpc_target_kind kind = hpc_target_kind(target);
    /* Whole CPUs also run the kernel's threads, which have no other frames. */
    const bool kernel_chains = waits->switches.stacks.kernel_frames || kind == HPC_TARGET_CPUS ||
                               kind == HPC_TARGET_CGROUP;

    return samplers_open(samplers, waits->sampling.request, "cpu-clock", target,
                         HPC_SAMPLER_SWITCHES | (kernel_chains ? 0 : HPC_SAMPLER_NO_KERNEL_CHAIN));
}

static int open_samplers(struct waits *waits, const hpc_target *target, struct samplers *samplers)
{
    const bool are_apart = open_with_stacks_apart(waits, target, samplers);
    const int status = are_apart ? 0 : open_with_stacks(waits, target, samplers);

    if (status < 0)
        return status;
    if (!are_apart &&
        !(hpc_sampler_status(samplers->all[0])->traits & HPC_SAMPLER_HAS_SWITCH_STACKS))
        note_lack_of_privilege(waits);
    else if (waits->wants_wakers && wake_samplers_open(&waits->switches.wakers.samplers, samplers,
                                                       target, waits->sampling.request) < 0)
        recorder_note(waits->sampling.recorder, "No wait has a waker: %s.", hpc_last_error());
    return 0;
}

static void declare(const struct waits *waits)
{
    struct recorder *recorder = waits->sampling.recorder;

    recorder_add_weight(recorder, "wall", "ns");
    if (wakers_are_known(&waits->switches.wakers))
        recorder_weight_period(recorder, recorder_add_weight(recorder, WEIGHT_WOKEN, "ns"),
                               PERIOD_EXACT);
    recorder_add_detail(recorder, "state");
    recorder_add_detail(recorder, DETAIL_LOCK);
    if (waits->wants_wakers)
        recorder_add_detail(recorder, DETAIL_WAKER);
    recorder_fact(recorder, FACT_EVENT, WAITS_EVENT);
    recorder_fact(recorder, FACT_EXACT, "time");
}

/* The sampler runs through pauses, or a wait that began in one would have no stack. */
static int waits_attach(void *self, const hpc_target *target, int32_t pid)
{
    struct waits *waits = self;
    struct samplers samplers;
    int status = open_samplers(waits, target, &samplers);

    (void)pid;
    waits->sampling.has_switches = true;
    if (status < 0 || (status = sampling_adopt(&waits->sampling, target, &samplers)) < 0)
        return status;
    declare(waits);
    waits->attached_at = hpci_now();
    return start_with_blocked(waits, target);
}

static int waits_fd(void *self)
{
    return ring_drainer_fd(((struct waits *)self)->sampling.drainer);
}

static int waits_resume(void *self, uint64_t time)
{
    struct waits *waits = self;

    waits->switches.measuring = true;
    waits->switches.span_start = time;
    return 0;
}

static int waits_pause(void *self, uint64_t time)
{
    switches_pause(&((struct waits *)self)->switches, time);
    return 0;
}

static int waits_finish(void *self, uint64_t time)
{
    struct waits *waits = self;
    struct switches *switches = &waits->switches;
    int status = ring_drainer_stop(waits->sampling.drainer);

    if (status >= 0)
        status = sampling_drain(&waits->sampling, take, waits);
    switches_pause(switches, time);
    sampling_finish(&waits->sampling);
    wakers_note_losses(&switches->wakers, &waits->sampling);
    overhead_note(&switches->overhead,
                  (struct overhead_context){waits->sampling.events.items[0].info.running_ns,
                                            time - waits->attached_at,
                                            wakers_are_known(&switches->wakers)},
                  switches->recorder);
    return status;
}

static void waits_destroy(void *self)
{
    struct waits *waits = self;

    sampling_close(&waits->sampling);
    switches_free(&waits->switches);
    free(waits);
}

static void waits_renew_stacks(void *self)
{
    switches_renew_stacks(&((struct waits *)self)->switches);
}

#define WAITS_STEPS                                                                                \
    .samples_events = true, .attach = waits_attach, .fd = waits_fd, .poll = waits_poll,            \
    .resume = waits_resume, .pause = waits_pause, .finish = waits_finish,                          \
    .destroy = waits_destroy, .renew_stacks = waits_renew_stacks

const struct source waits_source = {
    .name = "waits",
    .description = "where threads are blocked, on which lock, and who wakes them",
    .create = waits_create,
    WAITS_STEPS,
};

const struct source kernel_waits_source = {
    .name = "kernel-waits",
    .description = "waits, with the kernel's frames",
    .create = kernel_waits_create,
    WAITS_STEPS,
};

const struct source wall_source = {
    .name = "waits-without-wakers",
    .create = wall_create,
    WAITS_STEPS,
};
