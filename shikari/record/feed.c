#include "shikari/record/feed.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ACCOUNT_INTERVAL (HPCI_SECOND / 2)

enum {
    FULL_STACK_BYTES = 65528,
    FEWEST_SAMPLES_MISSED = 20, /* to be worth a note */
};

hpc_sampler *feed_open_first(const char *events, const struct hpc_sampler_opts *opts)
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

static void state_facts(const struct feed *feed)
{
    const struct hpc_sampler_info *info = &feed->info;
    char text[64];

    recorder_fact(feed->recorder, FACT_EVENT, info->event);
    if (info->frequency)
        snprintf(text, sizeof text, "%u Hz", info->frequency);
    else if (info->traits & HPC_SAMPLER_IS_CLOCK)
        snprintf(text, sizeof text, "every %s", hpci_format_duration((double)info->period).text);
    else
        snprintf(text, sizeof text, "every %s", hpci_format_grouped(info->period).text);
    recorder_fact(feed->recorder, FACT_RATE, text);
    if (info->precision)
        recorder_fact(feed->recorder, FACT_PRECISION,
                      strcmp(info->method, "software") == 0 ? "exact" : info->method);
    recorder_figure(feed->recorder, FIGURE_KERNEL_HIDDEN,
                    (info->traits & HPC_SAMPLER_IS_USER_ONLY) != 0);
}

static void note_limits(const struct feed *feed)
{
    const struct hpc_sampler_info *info = &feed->info;

    if (info->frequency && info->frequency < feed->request->frequency)
        recorder_note(feed->recorder,
                      "The kernel allows only %u samples a second; raise "
                      "kernel.perf_event_max_sample_rate for more.",
                      info->frequency);
    if (info->stack_bytes < FULL_STACK_BYTES && !feed->request->stack_bytes &&
        (info->traits & HPC_SAMPLER_IS_CRAMPED))
        recorder_note(feed->recorder,
                      "The locked-memory limit left room to copy only %s of each stack; if "
                      "stacks are cut, raise `ulimit -l` or lower the rate.",
                      hpci_format_bytes((double)info->stack_bytes).text);
}

int feed_open(struct feed *feed, const hpc_target *target, const char *events, uint32_t flags)
{
    struct hpc_sampler_opts opts = {
        .size = sizeof opts,
        .target = target,
        .period = feed->request->period,
        .frequency = feed->request->frequency,
        .flags = flags | HPC_SAMPLER_CALLERS | HPC_SAMPLER_STACK | HPC_SAMPLER_MAPPINGS,
        .stack_bytes = feed->request->stack_bytes,
        .buffer_bytes = feed->request->buffer_bytes,
    };

    hpc_sampler *sampler = feed_open_first(events, &opts);
    feed->pump = sampler ? ring_drainer_open(sampler) : NULL;
    if (!feed->pump)
        return -errno;
    feed->info = ring_drainer_status(feed->pump);
    cpu_time_init(&feed->cpu_time, target);
    state_facts(feed);
    note_limits(feed);
    return 0;
}

void feed_close(struct feed *feed)
{
    ring_drainer_close(feed->pump);
    cpu_time_free(&feed->cpu_time);
}

/* 0 where samples stand for something else. */
static uint64_t sampled_time(const struct feed *feed)
{
    const struct hpc_sampler_info *info = &feed->info;

    if (info->traits & HPC_SAMPLER_IS_CLOCK)
        return feed->sampled_events;
    if (info->frequency && hpci_same_name(info->event, "cycles"))
        return info->samples * (HPCI_SECOND / info->frequency);
    return 0;
}

/* The sampler knows how long the target ran while it was sampled, and /proc how that time splits.
 * /proc also knows of children that could not be sampled, but not of pauses. */
static void state_cpu_time(struct feed *feed)
{
    struct cpu_time *time = &feed->cpu_time;

    cpu_time_update(time);
    uint64_t charged = time->total.user + time->total.system;
    uint64_t total = feed->info.running_ns;
    if (!feed->request->paused && !feed->has_paused && charged > total)
        total = charged;
    uint64_t system = charged ? (uint64_t)((long double)total * time->total.system / charged) : 0;
    recorder_figure(feed->recorder, FIGURE_USER_TIME, total - system);
    recorder_figure(feed->recorder, FIGURE_SYSTEM_TIME, system);
}

static void account(struct feed *feed)
{
    uint64_t lost_before = feed->info.lost_samples;

    feed->info = ring_drainer_status(feed->pump);
    recorder_lost(feed->recorder, feed->info.lost_samples - lost_before);
    recorder_figure(feed->recorder, FIGURE_THROTTLED, feed->info.throttles);
    recorder_figure(feed->recorder, FIGURE_SAMPLED_TIME, sampled_time(feed));
    if (feed->cpu_time.count > 0)
        state_cpu_time(feed);
}

static int note_hidden(struct feed *feed, const char *program)
{
    if (feed->has_hidden)
        return 0;
    feed->has_hidden = true;
    return recorder_note(feed->recorder,
                         "The kernel stops sampling in %s and any other program that is set-uid, "
                         "set-gid or unreadable, or has capabilities; record as its owner, or "
                         "with -a.",
                         program);
}

static int tell_recorder(struct feed *feed, const struct hpc_record *record)
{
    struct recorder *recorder = feed->recorder;

    switch (record->kind) {
    case HPC_RECORD_SAMPLE:
        feed->sampled_events += record->sample->period;
        feed->empty_copies +=
            !(record->sample->flags & HPC_SAMPLE_KERNEL) && !record->sample->stack_bytes;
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
        return note_hidden(feed, record->name);
    case HPC_RECORD_EXIT:
        return recorder_exit(recorder, record->time, record->pid, record->tid);
    default:
        return 0;
    }
}

struct route {
    struct feed *feed;
    int (*take)(void *self, const struct hpc_record *record);
    void *self;
};

static int follow_route(void *context, const struct hpc_record *record)
{
    const struct route *route = context;
    int status = tell_recorder(route->feed, record);

    return status < 0 ? status : route->take(route->self, record);
}

int feed_drain(struct feed *feed, int (*take)(void *self, const struct hpc_record *record),
               void *self)
{
    int status = ring_drainer_drain(feed->pump, follow_route, &(struct route){feed, take, self});
    uint64_t now = hpci_now();
    if (now >= feed->next_account) {
        account(feed);
        feed->next_account = now + ACCOUNT_INTERVAL;
    }
    return status;
}

/* Each thread starts a period of its own, so short ones end before their first sample. Where
 * samples stand for time, the figures say the same. */
static void note_unsampled_events(const struct feed *feed)
{
    const struct hpc_sampler_info *info = &feed->info;
    uint64_t seen = feed->sampled_events + (info->lost_samples + info->skipped) * info->period;

    if (!info->period || (info->traits & HPC_SAMPLER_IS_CLOCK) || info->events <= seen)
        return;
    uint64_t missed = info->events - seen;
    if (missed > info->events / 10 && missed / info->period >= FEWEST_SAMPLES_MISSED)
        recorder_note(feed->recorder,
                      "The samples stand for %s of %s events, because a thread that ends within "
                      "its first period is never sampled; use a shorter period, or -a.",
                      hpci_format_grouped(seen).text, hpci_format_grouped(info->events).text);
}

/* The kernel takes this sample before it maps the page, and that of minor-faults after. */
static void note_stack_faults(const struct feed *feed)
{
    const struct hpc_sampler_info *info = &feed->info;

    if (feed->empty_copies >= FEWEST_SAMPLES_MISSED && feed->empty_copies > info->samples / 20 &&
        (hpci_starts_with(info->event, "page-faults") || hpci_starts_with(info->event, "faults")))
        recorder_note(feed->recorder,
                      "%s samples are faults on a new page of the stack, which the kernel cannot "
                      "copy yet; if their stacks are cut, record with -e minor-faults.",
                      hpci_format_grouped(feed->empty_copies).text);
}

void feed_finish(struct feed *feed)
{
    account(feed);
    note_unsampled_events(feed);
    note_stack_faults(feed);
    if (feed->info.skipped)
        recorder_note(feed->recorder,
                      "The kernel skipped %s samples and took %s, though the buffers had room; "
                      "sample less often (-F, -c).",
                      hpci_format_grouped(feed->info.skipped).text,
                      hpci_format_grouped(feed->info.samples).text);
    if (feed->info.lost_others)
        recorder_note(feed->recorder,
                      "%s records of mappings, threads or switches were lost, so some samples may "
                      "lack names or waits be missing; record a smaller target, or as root.",
                      hpci_format_grouped(feed->info.lost_others).text);
    if (feed->info.lost_samples && (feed->info.traits & HPC_SAMPLER_IS_CRAMPED))
        recorder_note(feed->recorder,
                      "The locked-memory limit kept each CPU's buffer to %s; raise `ulimit -l`, "
                      "or copy less of each stack with --stack-size.",
                      hpci_format_bytes((double)feed->info.buffer_bytes).text);
}
