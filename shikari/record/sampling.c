#include "shikari/record/sampling.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define ACCOUNT_INTERVAL (HPCI_SECOND / 2)

enum {
    FULL_STACK_BYTES = 65528,
    FEWEST_SAMPLES_MISSED = 20, /* to be worth a note */
};

hpc_sampler *sampling_open_first(const char *events, const struct hpc_sampler_opts *opts)
{
    if (!events)
        return hpc_sampler_open(NULL, opts);
    char *list = must(strdup(events)), *rest = list;
    hpc_sampler *sampler = NULL;

    while (!sampler && rest)
        sampler = hpc_sampler_open(hpci_trim(strsep(&rest, "|")), opts);
    int error = errno;
    free(list);
    errno = error;
    return sampler;
}

static void state_facts(const struct sampling *sampling)
{
    const struct hpc_sampler_info *info = &sampling->info;
    char text[64];

    recorder_fact(sampling->recorder, FACT_EVENT, info->event);
    if (info->frequency)
        snprintf(text, sizeof text, "%u Hz", info->frequency);
    else if (info->traits & HPC_SAMPLER_IS_CLOCK)
        snprintf(text, sizeof text, "every %s", hpci_format_duration((double)info->period).text);
    else
        snprintf(text, sizeof text, "every %s", hpci_format_grouped(info->period).text);
    recorder_fact(sampling->recorder, FACT_RATE, text);
    recorder_period(sampling->recorder, info->frequency ? PERIOD_VARIES : info->period);
    if (info->precision)
        recorder_fact(sampling->recorder, FACT_PRECISION,
                      strcmp(info->method, "software") == 0 ? "exact" : info->method);
    recorder_figure(sampling->recorder, FIGURE_KERNEL_HIDDEN,
                    (info->traits & HPC_SAMPLER_IS_USER_ONLY) != 0);
}

static void note_limits(const struct sampling *sampling)
{
    const struct hpc_sampler_info *info = &sampling->info;

    if (info->frequency && info->frequency < sampling->request->frequency)
        recorder_note(sampling->recorder,
                      "The kernel allows only %u samples a second; raise "
                      "kernel.perf_event_max_sample_rate for more.",
                      info->frequency);
    if (info->stack_bytes < FULL_STACK_BYTES && !sampling->request->stack_bytes &&
        (info->traits & HPC_SAMPLER_IS_CRAMPED))
        recorder_note(sampling->recorder,
                      "The locked-memory limit left room to copy only %s of each stack; if "
                      "stacks are cut, raise `ulimit -l`.",
                      hpci_format_bytes((double)info->stack_bytes).text);
}

int sampling_open(struct sampling *sampling, const hpc_target *target, const char *events,
                  uint32_t flags)
{
    struct hpc_sampler_opts opts = {
        .size = sizeof opts,
        .target = target,
        .period = sampling->request->period,
        .frequency = sampling->request->frequency,
        .flags = flags | HPC_SAMPLER_CALLERS | HPC_SAMPLER_STACK | HPC_SAMPLER_MAPPINGS,
        .stack_bytes = sampling->request->stack_bytes,
        .buffer_bytes = sampling->request->buffer_bytes,
    };

    hpc_sampler *sampler = sampling_open_first(events, &opts);
    sampling->drainer = sampler ? ring_drainer_open(sampler) : NULL;
    if (!sampling->drainer)
        return -errno;
    sampling->info = ring_drainer_status(sampling->drainer);
    cpu_time_init(&sampling->cpu_time, target);
    state_facts(sampling);
    note_limits(sampling);
    return 0;
}

void sampling_close(struct sampling *sampling)
{
    ring_drainer_close(sampling->drainer);
    cpu_time_free(&sampling->cpu_time);
}

/* 0 where samples stand for something else. */
static uint64_t sampled_time(const struct sampling *sampling)
{
    const struct hpc_sampler_info *info = &sampling->info;

    if (info->traits & HPC_SAMPLER_IS_CLOCK)
        return sampling->sampled_events;
    if (info->frequency && hpci_same_name(info->event, "cycles"))
        return info->samples * (HPCI_SECOND / info->frequency);
    return 0;
}

/* The sampler knows how long the target ran while it was sampled, and /proc how that time splits.
 * /proc also knows of children that could not be sampled, but not of pauses, and it charges an
 * attached process with the whole life of a child that was there before. */
static void state_cpu_time(struct sampling *sampling)
{
    struct cpu_time *time = &sampling->cpu_time;

    cpu_time_update(time);
    uint64_t charged = time->total.user + time->total.system;
    uint64_t total = sampling->info.running_ns;
    bool sampled_throughout = hpc_target_kind(time->target) == HPC_TARGET_COMMAND &&
                              !sampling->request->paused && !sampling->has_paused;
    if (sampled_throughout && charged > total)
        total = charged;
    uint64_t system = charged ? (uint64_t)((long double)total * time->total.system / charged) : 0;
    /* The split comes in ticks, and must not contradict samples that are all of user mode. */
    if (sampling->info.traits & HPC_SAMPLER_IS_USER_ONLY)
        system = MIN(system, total - MIN(total, sampled_time(sampling)));
    recorder_figure(sampling->recorder, FIGURE_USER_TIME, total - system);
    recorder_figure(sampling->recorder, FIGURE_SYSTEM_TIME, system);
}

/* Reading an inherited event visits every thread, under a lock that one of them may hold while it
 * waits for a CPU. No buffer is drained meanwhile, so with many threads that waits for the end. */
static bool can_account(const struct sampling *sampling)
{
    return sampling->cpu_time.count == 0 || !ring_drainer_is_crowded(sampling->drainer);
}

static void account(struct sampling *sampling)
{
    sampling->info = ring_drainer_status(sampling->drainer);
    recorder_lost(sampling->recorder, sampling->info.lost_samples);
    recorder_figure(sampling->recorder, FIGURE_THROTTLED, sampling->info.throttles);
    recorder_figure(sampling->recorder, FIGURE_SKIPPED, sampling->info.skipped);
    recorder_figure(sampling->recorder, FIGURE_SAMPLED_TIME, sampled_time(sampling));
    if (sampling->cpu_time.count > 0)
        state_cpu_time(sampling);
}

/* For a recording that is cut short before the next accounting. The count is an upper bound, since
 * the kernel may have dropped other records than samples. */
static void note_loss(struct sampling *sampling, uint64_t count)
{
    if (can_account(sampling))
        return;
    sampling->info.lost_samples += count;
    recorder_lost(sampling->recorder, sampling->info.lost_samples);
}

static int note_hidden(struct sampling *sampling, const char *program)
{
    if (sampling->has_hidden)
        return 0;
    sampling->has_hidden = true;
    return recorder_note(sampling->recorder,
                         "The kernel stops sampling in %s and any other program that is set-uid, "
                         "set-gid or unreadable, or has capabilities; record as its owner, or "
                         "with -a.",
                         program);
}

static int tell_recorder(struct sampling *sampling, const struct hpc_record *record)
{
    struct recorder *recorder = sampling->recorder;

    sampling->threads += record->kind == HPC_RECORD_FORK || record->kind == HPC_RECORD_NAME ||
                         record->kind == HPC_RECORD_EXEC;
    switch (record->kind) {
    case HPC_RECORD_SAMPLE:
        sampling->sampled_events += record->sample->period;
        sampling->empty_copies +=
            !(record->sample->flags & HPC_SAMPLE_KERNEL) && !record->sample->stack_bytes;
        return 0;
    case HPC_RECORD_LOST:
        note_loss(sampling, record->lost);
        return 0;
    case HPC_RECORD_MAPPING:
        return recorder_map(recorder, record->pid, record->mapping);
    case HPC_RECORD_NAME:
        return recorder_name(recorder, record->pid, record->tid, record->name);
    case HPC_RECORD_EXEC:
        return recorder_exec(recorder, record->time, record->pid, record->name);
    case HPC_RECORD_FORK:
        return recorder_fork(recorder, record->time, record->pid, record->tid, record->parent_pid,
                             record->parent_tid);
    case HPC_RECORD_HIDDEN:
        return note_hidden(sampling, record->name);
    case HPC_RECORD_EXIT:
        return recorder_exit(recorder, record->time, record->pid, record->tid);
    default:
        return 0;
    }
}

struct route {
    struct sampling *sampling;
    int (*take)(void *self, const struct hpc_record *record);
    void *self;
};

static int follow_route(void *context, const struct hpc_record *record)
{
    const struct route *route = context;
    int status = tell_recorder(route->sampling, record);

    return status < 0 ? status : route->take(route->self, record);
}

int sampling_drain(struct sampling *sampling,
                   int (*take)(void *self, const struct hpc_record *record), void *self)
{
    int status =
        ring_drainer_drain(sampling->drainer, follow_route, &(struct route){sampling, take, self});
    uint64_t now = hpci_now();
    if (now >= sampling->next_account && can_account(sampling)) {
        account(sampling);
        sampling->next_account = now + ACCOUNT_INTERVAL;
    }
    return status;
}

/* Each thread starts a period of its own on each CPU, and leaves the last one unfinished. A count
 * beyond that is not of missed samples: a tracepoint such as sched:sched_waking also counts for the
 * thread that it wakes. */
static bool unfinished_periods_explain(const struct sampling *sampling, uint64_t missed)
{
    double periods = (double)sampling->threads * (double)sysconf(_SC_NPROCESSORS_CONF);

    return sampling->cpu_time.count > 0 &&
           (double)missed <= periods * (double)(sampling->info.period - 1);
}

/* Where samples stand for time, the figures say the same. */
static void note_unsampled_events(const struct sampling *sampling)
{
    const struct hpc_sampler_info *info = &sampling->info;
    uint64_t dropped = info->lost_samples + info->skipped;
    uint64_t seen = sampling->sampled_events + dropped * info->period;

    if (!info->period || (info->traits & HPC_SAMPLER_IS_CLOCK) || info->events <= seen)
        return;
    uint64_t missed = info->events - seen;
    if (missed > info->events / 10 && missed / info->period >= FEWEST_SAMPLES_MISSED &&
        unfinished_periods_explain(sampling, missed))
        recorder_note(sampling->recorder,
                      "%s of %s events have no sample, because a thread that ends within its "
                      "first period is never sampled; record with -a%s.",
                      hpci_format_grouped(missed).text, hpci_format_grouped(info->events).text,
                      dropped || info->throttles ? "" : ", or use a shorter period");
}

static void note_no_samples(const struct sampling *sampling)
{
    const struct hpc_sampler_info *info = &sampling->info;
    bool suspect_precision = strcmp(info->method, "PEBS") == 0 && info->events > info->period;

    if (info->samples || info->lost_samples || !info->events ||
        (info->traits & HPC_SAMPLER_IS_CLOCK))
        return;
    recorder_note(sampling->recorder, "%s counted %s events but gave no samples; %s.", info->event,
                  hpci_format_grouped(info->events).text,
                  suspect_precision
                      ? "this CPU may be unable to sample it precisely, so drop :p or :P"
                      : "sample more often (-F, -c), or record for longer");
}

/* The kernel takes this sample before it maps the page, and that of minor-faults after. */
static void note_stack_faults(const struct sampling *sampling)
{
    const struct hpc_sampler_info *info = &sampling->info;

    if (sampling->empty_copies >= FEWEST_SAMPLES_MISSED &&
        sampling->empty_copies > info->samples / 20 &&
        (hpci_starts_with(info->event, "page-faults") || hpci_starts_with(info->event, "faults")))
        recorder_note(sampling->recorder,
                      "%s samples are faults on a new page of the stack, which the kernel cannot "
                      "copy yet; if their stacks are cut, record with -e minor-faults.",
                      hpci_format_grouped(sampling->empty_copies).text);
}

void sampling_finish(struct sampling *sampling)
{
    account(sampling);
    note_unsampled_events(sampling);
    note_no_samples(sampling);
    note_stack_faults(sampling);
    if (sampling->info.skipped)
        recorder_note(sampling->recorder,
                      "The kernel skipped %s samples and took %s, though the buffers had room; "
                      "sample less often (-F, -c).",
                      hpci_format_grouped(sampling->info.skipped).text,
                      hpci_format_grouped(sampling->info.samples).text);
    if (sampling->info.lost_others)
        recorder_note(sampling->recorder,
                      "%s records of mappings, threads or switches were lost, so some samples may "
                      "lack names or waits be missing; record a smaller target, or as root.",
                      hpci_format_grouped(sampling->info.lost_others).text);
    if (sampling->info.lost_samples && (sampling->info.traits & HPC_SAMPLER_IS_CRAMPED))
        recorder_note(sampling->recorder,
                      "The locked-memory limit kept each CPU's buffer to %s; raise `ulimit -l`, "
                      "or copy less of each stack with --stack-size.",
                      hpci_format_bytes((double)sampling->info.buffer_bytes).text);
}
