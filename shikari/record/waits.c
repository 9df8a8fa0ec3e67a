#include "shikari/record/waits.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/map.h"
#include "cli/exit.h"
#include "shikari/record/blocked_thread.h"
#include "shikari/record/sampling.h"
#include "shikari/record/unwind/unwind.h"

/* A long wait is stored in pieces, so that a killed recorder loses little of it. */
#define LONGEST_PIECE HPCI_SECOND
#define REVIEW_INTERVAL (20 * HPCI_MILLISECOND)

enum weight {
    WEIGHT_TIME, /* blocked */
    WEIGHT_WALL, /* blocked, preempted or running */
};

enum state {
    RUNNING,
    BLOCKED,
    PREEMPTED,
    EXITED, /* kept for a while: its last switch comes after its exit, and is no wait */
};

static const char *const state_names[] = {"running", "blocked", "preempted"};

struct waiter {
    int32_t pid, tid, cpu;
    enum state state;
    uint64_t since;
    uint32_t stack;     /* of the present wait, or of the one about to begin */
    uint64_t looked_at; /* when /proc was asked for that stack; 0 if it was not */
};

struct waits {
    struct sampling sampling;
    bool kernel_frames;
    bool measuring;
    uint64_t span_start;
    uint64_t next_review;
    HPCI_ARRAY(struct waiter) waiters;
    struct hpci_map by_tid; /* to an index in `waiters`, plus one */
};

static struct waits *create(struct recorder *recorder, const struct source_request *request)
{
    if (request->events) {
        hpci_fail(EINVAL, "waits are measured in time, not in events; leave out -e");
        return NULL;
    }
    struct waits *waits = must(calloc(1, sizeof *waits));
    waits->sampling = (struct sampling){.recorder = recorder, .request = request};
    return waits;
}

static void *waits_create(struct recorder *recorder, const struct source_request *request)
{
    return create(recorder, request);
}

static void *kernel_waits_create(struct recorder *recorder, const struct source_request *request)
{
    struct waits *waits = create(recorder, request);

    if (waits)
        waits->kernel_frames = true;
    return waits;
}

static struct waiter *waiter_of(struct waits *waits, int32_t pid, int32_t tid)
{
    uint64_t *number = must(hpci_map_slot(&waits->by_tid, (uint32_t)tid));

    if (*number == 0) {
        or_die(HPCI_PUSH(&waits->waiters, (struct waiter){.tid = tid, .cpu = RECORDER_NO_CPU}));
        *number = waits->waiters.count;
    }
    waits->waiters.items[*number - 1].pid = pid;
    return &waits->waiters.items[*number - 1];
}

static void remove_waiter(struct waits *waits, struct waiter *waiter)
{
    const struct waiter *last = &waits->waiters.items[--waits->waiters.count];
    size_t index = (size_t)(waiter - waits->waiters.items);

    or_die(hpci_map_put(&waits->by_tid, (uint32_t)last->tid, index + 1));
    hpci_map_remove(&waits->by_tid, (uint32_t)waiter->tid);
    *waiter = *last;
}

static bool is_waiting(const struct waiter *waiter)
{
    return waiter->state == BLOCKED || waiter->state == PREEMPTED;
}

/* Stores the wait up to `time`, as far as it lies in the span being measured. */
static void store_wait(struct waits *waits, struct waiter *waiter, uint64_t time)
{
    uint64_t start = waiter->since > waits->span_start ? waiter->since : waits->span_start;

    if (!is_waiting(waiter) || !waits->measuring || time <= start)
        return;
    struct recorder_sample sample = {
        .time = start,
        .length = time - start,
        .pid = waiter->pid,
        .tid = waiter->tid,
        .cpu = waiter->cpu,
        .stack = waiter->stack,
        .details = {state_names[waiter->state]},
        .weights[WEIGHT_TIME] = waiter->state == BLOCKED ? time - start : 0,
        .weights[WEIGHT_WALL] = time - start,
    };
    recorder_emit(waits->sampling.recorder, &sample);
    waiter->since = time;
}

static void enter(struct waiter *waiter, enum state state, uint64_t time)
{
    waiter->state = state;
    waiter->since = time;
    waiter->looked_at = 0;
    if (!is_waiting(waiter))
        waiter->stack = STACK_EMPTY;
}

static void end_wait(struct waits *waits, struct waiter *waiter, enum state next, uint64_t time)
{
    /* It woke before /proc had answered, so the stack may be that of a later wait. */
    if (time < waiter->looked_at)
        waiter->stack = STACK_EMPTY;
    store_wait(waits, waiter, time);
    enter(waiter, next, time);
}

static uint32_t switch_stack(const struct waits *waits, const struct hpc_record *record)
{
    struct hpc_sample sample = *record->sample;

    if (!waits->kernel_frames && sample.registers && sample.stack_bytes > 0) {
        sample.flags &= ~(uint32_t)HPC_SAMPLE_KERNEL;
        sample.address = sample.registers[UNWIND_PC];
    }
    return (uint32_t)recorder_unwind(waits->sampling.recorder, record->pid, &sample, NULL);
}

static int store_running(struct waits *waits, const struct hpc_record *record)
{
    struct recorder *recorder = waits->sampling.recorder;

    if (!waits->measuring || record->time < waits->span_start)
        return 0;
    struct recorder_sample sample = {
        .time = record->time,
        .pid = record->pid,
        .tid = record->tid,
        .cpu = (int32_t)record->cpu,
        .stack = (uint32_t)recorder_unwind(recorder, record->pid, record->sample, NULL),
        .details = {state_names[RUNNING]},
        .weights[WEIGHT_WALL] = record->sample->period,
    };
    return recorder_emit(recorder, &sample);
}

/* A thread that acts is running. If it seemed to wait, the record of its waking was lost, and so
 * is the length of that wait. */
static void follow_switch(struct waits *waits, struct waiter *waiter,
                          const struct hpc_record *record)
{
    if (record->kind == HPC_RECORD_RESUMED) {
        end_wait(waits, waiter, RUNNING, record->time);
        return;
    }
    if (is_waiting(waiter))
        enter(waiter, RUNNING, record->time);
    waiter->cpu = (int32_t)record->cpu;
    if (record->kind == HPC_RECORD_SWITCH_STACK)
        waiter->stack = switch_stack(waits, record);
    else if (record->kind != HPC_RECORD_SAMPLE)
        enter(waiter, record->kind == HPC_RECORD_BLOCKED ? BLOCKED : PREEMPTED, record->time);
}

static int take(void *self, const struct hpc_record *record)
{
    struct waits *waits = self;

    if (record->tid <= 0 || record->kind == HPC_RECORD_MAPPING || record->kind == HPC_RECORD_LOST)
        return record->kind == HPC_RECORD_SAMPLE ? store_running(waits, record) : 0;
    struct waiter *waiter = waiter_of(waits, record->pid, record->tid);
    switch (record->kind) {
    case HPC_RECORD_FORK:
    case HPC_RECORD_EXEC:
        enter(waiter, RUNNING, record->time);
        return 0;
    case HPC_RECORD_EXIT:
        enter(waiter, EXITED, record->time);
        return 0;
    case HPC_RECORD_SAMPLE:
    case HPC_RECORD_SWITCH_STACK:
    case HPC_RECORD_BLOCKED:
    case HPC_RECORD_PREEMPTED:
    case HPC_RECORD_RESUMED:
        if (waiter->state != EXITED)
            follow_switch(waits, waiter, record);
        return record->kind == HPC_RECORD_SAMPLE ? store_running(waits, record) : 0;
    default:
        return 0;
    }
}

static void look_from_outside(struct waits *waits, struct waiter *waiter)
{
    struct blocked_thread thread;

    if (blocked_thread_find(&thread, waiter->pid, waiter->tid) > 0)
        waiter->stack = blocked_thread_unwind(&thread, waits->sampling.recorder, false);
    waiter->looked_at = hpci_now();
}

/* All records up to `now` have been taken. */
static void review(struct waits *waits, uint64_t now)
{
    for (size_t i = waits->waiters.count; i-- > 0;) {
        struct waiter *waiter = &waits->waiters.items[i];
        uint64_t age = now > waiter->since ? now - waiter->since : 0;
        bool lacks_stack = waiter->stack == STACK_EMPTY && !waiter->looked_at;

        if (waiter->state == BLOCKED && lacks_stack && age >= REVIEW_INTERVAL)
            look_from_outside(waits, waiter);
        else if (waiter->state == EXITED && age >= LONGEST_PIECE)
            remove_waiter(waits, waiter);
        else if (age >= LONGEST_PIECE && now >= waits->span_start + LONGEST_PIECE)
            store_wait(waits, waiter, now);
    }
}

static int waits_poll(void *self)
{
    struct waits *waits = self;
    uint64_t now = hpci_now();
    int status = sampling_drain(&waits->sampling, take, waits);

    if (now >= waits->next_review) {
        review(waits, recorder_settled(waits->sampling.recorder, now));
        waits->next_review = hpci_now() + REVIEW_INTERVAL;
    }
    return status;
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

    HPCI_EACH(waiter, &waits->waiters) {
        struct blocked_thread thread = {.pid = waiter->pid, .tid = waiter->tid};
        if (!is_measured(target, waiter->tid))
            continue;
        int found = blocked_thread_find(&thread, waiter->pid, waiter->tid);
        if (found > 0)
            waiter->stack = blocked_thread_unwind(&thread, waits->sampling.recorder, true);
        if (found == -EPERM || found == -EACCES)
            recorder_note(waits->sampling.recorder,
                          "Threads that were already blocked are missing until they wake: looking "
                          "into them takes the right to ptrace; record as root.");
        or_die(HPCI_PUSH(&blocked, thread));
    }
    return blocked;
}

/* A thread that is hung never switches, so the kernel would never mention it. */
static int start_with_blocked(struct waits *waits, const hpc_target *target)
{
    int status = sampling_drain(&waits->sampling, take, waits);
    blocked_list blocked = unwind_blocked(waits, target);

    if (status >= 0)
        status = ring_drainer_start(waits->sampling.drainer);
    HPCI_EACH(before, &blocked) {
        struct waiter *waiter = waiter_of(waits, before->pid, before->tid);
        enum blocked_thread_change change = blocked_thread_check(before);
        if (change == BLOCKED_ELSEWHERE)
            waiter->stack = STACK_EMPTY;
        enter(waiter, change == BLOCKED_NO_LONGER ? RUNNING : BLOCKED, hpci_now());
    }
    HPCI_ARRAY_FREE(&blocked);
    return status;
}

/* The sampler runs through pauses, or a wait that began in one would have no stack. */
static int waits_attach(void *self, const hpc_target *target, int32_t pid)
{
    struct waits *waits = self;
    struct recorder *recorder = waits->sampling.recorder;
    int status = sampling_open(&waits->sampling, target, "cpu-clock", HPC_SAMPLER_SWITCHES);

    (void)pid;
    if (status < 0)
        return status;
    recorder_add_weight(recorder, "wall", "ns");
    recorder_add_detail(recorder, "state");
    recorder_fact(recorder, FACT_EVENT, "waits");
    recorder_fact(recorder, FACT_EXACT, "time");
    if (!(waits->sampling.events.items[0].info.traits & HPC_SAMPLER_HAS_SWITCH_STACKS))
        recorder_note(recorder, "Without privilege the kernel gives the length of each wait but no "
                                "stack, so only long waits have one, read from /proc; for all, "
                                "record as root or set kernel.perf_event_paranoid to 1. The "
                                "preset files needs no privilege to time reads, writes and syncs.");
    return start_with_blocked(waits, target);
}

static int waits_fd(void *self)
{
    return ring_drainer_fd(((struct waits *)self)->sampling.drainer);
}

static int waits_resume(void *self, uint64_t time)
{
    struct waits *waits = self;

    waits->measuring = true;
    waits->span_start = time;
    return 0;
}

static int waits_pause(void *self, uint64_t time)
{
    struct waits *waits = self;

    HPCI_EACH(waiter, &waits->waiters)
        store_wait(waits, waiter, time);
    waits->measuring = false;
    return 0;
}

static int waits_finish(void *self, uint64_t time)
{
    struct waits *waits = self;
    int status = ring_drainer_stop(waits->sampling.drainer);

    if (status >= 0)
        status = sampling_drain(&waits->sampling, take, waits);
    waits_pause(waits, time);
    sampling_finish(&waits->sampling);
    return status;
}

static void waits_destroy(void *self)
{
    struct waits *waits = self;

    sampling_close(&waits->sampling);
    HPCI_ARRAY_FREE(&waits->waiters);
    hpci_map_free(&waits->by_tid);
    free(waits);
}

static void waits_renew_stacks(void *self)
{
    struct waits *waits = self;

    HPCI_EACH(waiter, &waits->waiters)
        waiter->stack = recorder_renew(waits->sampling.recorder, waiter->stack);
}

#define WAITS_STEPS                                                                                \
    .samples_events = true, .attach = waits_attach, .fd = waits_fd, .poll = waits_poll,            \
    .resume = waits_resume, .pause = waits_pause, .finish = waits_finish,                          \
    .destroy = waits_destroy, .renew_stacks = waits_renew_stacks

const struct source waits_source = {
    .name = "waits",
    .description = "where threads are blocked, and for how long",
    .create = waits_create,
    WAITS_STEPS,
};

const struct source kernel_waits_source = {
    .name = "kernel-waits",
    .description = "waits, with the kernel's frames",
    .create = kernel_waits_create,
    WAITS_STEPS,
};
