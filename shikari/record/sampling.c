#include "shikari/record/sampling.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/record/event_list.h"

#include <hpc/machine.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define ACCOUNT_INTERVAL (HPCI_SECOND / 2)
#define COVERAGE_INTERVAL (40 * HPCI_MILLISECOND)

static const char *precision_of(const struct hpc_sampler_info *info)
{
    if (!info->precision)
        return "";
    return strcmp(info->method, "software") == 0 ? "exact" : info->method;
}

/* The least precise event speaks for all. */
static void state_facts(const struct sampling *sampling)
{
    const struct hpc_sampler_info *loosest = &sampling->events.items[0].info;
    uint32_t traits = 0;

    HPCI_EACH(event, &sampling->events) {
        loosest = event->info.precision < loosest->precision ? &event->info : loosest;
        traits |= event->info.traits;
    }
    recorder_fact(sampling->recorder, FACT_PRECISION, precision_of(loosest));
    recorder_figure(sampling->recorder, FIGURE_KERNEL_HIDDEN,
                    (traits & HPC_SAMPLER_IS_USER_ONLY) != 0);
}

static int declare_weights(const struct sampling *sampling)
{
    struct opened_event opened[RECORDER_MAX_WEIGHTS];

    for (size_t i = 0; i < sampling->events.count; i++) {
        const struct hpc_sampler_info *info = &sampling->events.items[i].info;
        opened[i] = (struct opened_event){info->event, info->period, info->frequency,
                                          (info->traits & HPC_SAMPLER_IS_CLOCK) != 0};
    }
    return event_list_declare(sampling->request->events, sampling->recorder, opened,
                              sampling->events.count);
}

/* An event of one type of core has no counter on the others, where it does not occur either. Only a
 * PMU's or a vendor's name can be such an event. */
static bool may_be_of_one_core_type(const char *event)
{
    const struct hpc_machine *machine = strpbrk(event, "/.") ? hpc_machine_describe() : NULL;
    size_t core_types = 0;

    for (size_t i = 0; machine && i < machine->pmu_count; i++)
        core_types += machine->pmus[i]->kind == HPC_PMU_CORE;
    hpc_machine_free(machine);
    return core_types > 1;
}

static void read_status(struct sampling *sampling, size_t index)
{
    sampling->events.items[index].info = ring_drainer_status(sampling->drainer, index);
    sampling->events.items[index].info.traits |= sampling->is_cramped ? HPC_SAMPLER_IS_CRAMPED : 0;
}

static void set_up_event(struct sampling *sampling, size_t index)
{
    struct sampled_event *event = &sampling->events.items[index];

    read_status(sampling, index);
    event->recorder = sampling->recorder;
    event->name = sampling->events.count > 1 ? event_weight_name(event->info.event) : NULL;
    event->may_scale = sampling->has_reference && event->name &&
                       sampler_needs_counter(&event->info) && !may_be_of_one_core_type(event->name);
    sampled_event_note_limits(event, sampling->request);
}

int sampling_open(struct sampling *sampling, const hpc_target *target, const char *fallback,
                  uint32_t flags)
{
    if (sampling->request->thread_states && !(flags & HPC_SAMPLER_SWITCHES))
        flags |= HPC_SAMPLER_SWITCHES | HPC_SAMPLER_NO_SWITCH_STACKS;
    sampling->has_switches = flags & HPC_SAMPLER_SWITCHES;
    struct samplers samplers;
    int status = samplers_open(&samplers, sampling->request, fallback, target, flags);

    return status < 0 ? status : sampling_adopt(sampling, target, &samplers);
}

int sampling_adopt(struct sampling *sampling, const hpc_target *target,
                   const struct samplers *samplers)
{
    sampling->drainer = ring_drainer_open(samplers->all, samplers->count);
    if (!sampling->drainer)
        return -errno;
    or_die(HPCI_RESIZE(&sampling->events, samplers->event_count));
    sampling->has_reference = samplers->has_reference;
    sampling->is_cramped = samplers->is_cramped;
    for (size_t i = 0; i < sampling->events.count; i++)
        set_up_event(sampling, i);
    cpu_time_init(&sampling->cpu_time, target);
    state_facts(sampling);
    return declare_weights(sampling);
}

void sampling_close(struct sampling *sampling)
{
    ring_drainer_close(sampling->drainer);
    cpu_time_free(&sampling->cpu_time);
    HPCI_EACH(event, &sampling->events)
        free(event->name);
    HPCI_ARRAY_FREE(&sampling->events);
}

/* 0 where samples stand for something else. Among several events, one with modifiers or without a
 * counter of its own does not stand for all the time. */
static uint64_t sampled_time(const struct sampling *sampling)
{
    HPCI_EACH(event, &sampling->events) {
        const struct hpc_sampler_info *info = &event->info;
        if (event->name && (strchr(event->name, ':') || event->multiplexing.scale > 0))
            continue;
        if (info->traits & HPC_SAMPLER_IS_CLOCK)
            return event->sampled_events;
        if (info->frequency && hpci_same_name(info->event, "cycles"))
            return info->samples * (HPCI_SECOND / info->frequency);
    }
    return 0;
}

/* The sampler knows how long the target ran while it was sampled, and /proc how that time splits.
 * /proc also knows of children that could not be sampled, but not of pauses, and it charges an
 * attached process with the whole life of a child that was there before. */
static void state_cpu_time(struct sampling *sampling)
{
    const struct hpc_sampler_info *first = &sampling->events.items[0].info;
    struct cpu_time *time = &sampling->cpu_time;

    cpu_time_update(time);
    uint64_t charged = time->total.user + time->total.system;
    uint64_t total = MAX(first->running_ns, sampling->measured_ns);
    bool sampled_throughout = hpc_target_kind(time->target) == HPC_TARGET_COMMAND &&
                              !sampling->request->paused && !sampling->has_paused;
    if (sampled_throughout && charged > total)
        total = charged;
    uint64_t system = charged ? (uint64_t)((long double)total * time->total.system / charged) : 0;
    /* The split comes in ticks, and must not contradict samples that are all of user mode. */
    if (first->traits & HPC_SAMPLER_IS_USER_ONLY)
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

/* The reference is read first, as it starts last and stops first. So an event that always has a
 * counter is never behind it. */
static void read_all_statuses(struct sampling *sampling)
{
    if (sampling->has_reference)
        sampling->measured_ns =
            ring_drainer_status(sampling->drainer, sampling->events.count).running_ns;
    for (size_t i = 0; i < sampling->events.count; i++)
        read_status(sampling, i);
    for (size_t i = 0; i < sampling->helper_count; i++)
        sampling->events.items[0].info.lost_samples +=
            ring_drainer_status(sampling->drainer, sampling->events.count + i).lost_samples;
}

static void state_losses(const struct sampling *sampling)
{
    uint64_t lost = 0, throttles = 0, skipped = 0;

    HPCI_EACH(event, &sampling->events) {
        lost += event->info.lost_samples;
        throttles += event->info.throttles;
        skipped += event->info.skipped;
    }
    recorder_lost(sampling->recorder, lost);
    recorder_figure(sampling->recorder, FIGURE_THROTTLED, throttles);
    recorder_figure(sampling->recorder, FIGURE_SKIPPED, skipped);
}

static void account(struct sampling *sampling)
{
    read_all_statuses(sampling);
    state_losses(sampling);
    recorder_figure(sampling->recorder, FIGURE_SAMPLED_TIME, sampled_time(sampling));
    if (sampling->cpu_time.count > 0)
        state_cpu_time(sampling);
}

static void follow_multiplexing(struct sampling *sampling)
{
    read_all_statuses(sampling);
    HPCI_EACH(event, &sampling->events) {
        const struct coverage now = {sampling->measured_ns, event->info.running_ns};
        if (!event->may_scale || !multiplexing_update(&event->multiplexing, now))
            continue;
        recorder_weight_period(sampling->recorder, (int)(event - sampling->events.items),
                               PERIOD_VARIES);
        recorder_note(sampling->recorder,
                      "The events took turns for the counters, so their weights are estimates, "
                      "scaled up to the whole time; sample fewer events to avoid it.");
    }
}

/* For a recording that is cut short before the next accounting. The count is an upper bound, since
 * the kernel may have dropped other records than samples. */
static void note_loss(struct sampling *sampling, struct sampled_event *event, uint64_t count)
{
    if (can_account(sampling))
        return;
    event->info.lost_samples += count;
    state_losses(sampling);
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
    struct sampled_event *event = &sampling->events.items[sampling->current];

    recorder_set_time(recorder, record->time);
    sampling->threads += record->kind == HPC_RECORD_FORK || record->kind == HPC_RECORD_NAME ||
                         record->kind == HPC_RECORD_EXEC;
    switch (record->kind) {
    case HPC_RECORD_SAMPLE:
        event->sampled_events += record->sample->period;
        event->empty_copies +=
            !(record->sample->flags & HPC_SAMPLE_KERNEL) && !record->sample->stack_bytes;
        return 0;
    case HPC_RECORD_LOST:
        note_loss(sampling, event, record->lost);
        return 0;
    case HPC_RECORD_MAPPING:
        return recorder_map(recorder, record->pid, record->mapping);
    case HPC_RECORD_DATA_MAPPING:
        return recorder_map_data(recorder, record->time, record->pid, record->mapping);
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

static int follow_route(void *context, size_t sampler, const struct hpc_record *record)
{
    const struct route *route = context;

    if (route->sampling->has_reference && sampler == route->sampling->events.count)
        return 0;
    if (recorder_wants_later(route->sampling->recorder, record) &&
        ring_drainer_can_wait(route->sampling->drainer)) {
        recorder_put_off(route->sampling->recorder, record->time);
        return BATCH_LATER;
    }
    route->sampling->current = sampler;
    if (sampler >= route->sampling->events.count) {
        recorder_set_time(route->sampling->recorder, record->time);
        return route->take(route->self, record);
    }
    int status = tell_recorder(route->sampling, record);
    if (route->sampling->has_switches)
        recorder_follow_switches(route->sampling->recorder, record);
    if (status >= 0)
        status = route->take(route->self, record);
    return MIN(status, 0);
}

int sampling_drain(struct sampling *sampling,
                   int (*take)(void *self, const struct hpc_record *record), void *self)
{
    if (sampling->has_reference && hpci_now() >= sampling->next_coverage && can_account(sampling)) {
        follow_multiplexing(sampling);
        sampling->next_coverage = hpci_now() + COVERAGE_INTERVAL;
    }
    recorder_put_off(sampling->recorder, 0);
    int status =
        ring_drainer_drain(sampling->drainer, follow_route, &(struct route){sampling, take, self});
    uint64_t now = hpci_now();
    if (now >= sampling->next_account && can_account(sampling)) {
        account(sampling);
        sampling->next_account = now + ACCOUNT_INTERVAL;
    }
    return MIN(status, 0);
}

uint64_t sampling_weight(const struct sampling *sampling, const struct hpc_sample *sample)
{
    return multiplexing_weight(&sampling->events.items[sampling->current].multiplexing,
                               sample->period);
}

void sampling_finish(struct sampling *sampling)
{
    uint64_t cpus = sampling->cpu_time.count > 0 ? (uint64_t)sysconf(_SC_NPROCESSORS_CONF) : 0;

    account(sampling);
    HPCI_EACH(event, &sampling->events)
        sampled_event_note_misses(event, sampling->threads * cpus, sampling->measured_ns);
    if (sampling->events.items[0].info.lost_others)
        recorder_note(sampling->recorder,
                      "%s records of mappings, threads or switches were lost, so some samples may "
                      "lack names or waits be missing; record a smaller target, or as root.",
                      hpci_format_grouped(sampling->events.items[0].info.lost_others).text);
}
