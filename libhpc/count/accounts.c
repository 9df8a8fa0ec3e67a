#include "count/accounts.h"

#include "base/own_reads.h"
#include "count/parts.h"
#include "count/place.h"
#include "kernel/family.h"
#include "kernel/switch_log.h"
#include "kernel/system_usage.h"
#include "machine/explain.h"

#include <string.h>
#include <unistd.h>

static size_t event_among(const struct hpci_layout *layout, uint32_t fields)
{
    size_t event = 0;
    while (layout->inputs[event].usage < 0 || !(fields & 1U << layout->inputs[event].usage))
        event++;
    return event;
}

static int open_switch_log(hpc_counters *set)
{
    int status = hpci_switch_log_open(&set->switch_log, set->online.items, set->online.count);
    if (status == 0)
        return 0;
    size_t event = event_among(set->layout, HPCI_USAGE_SCHEDULING);
    set->refusal = (struct hpci_refusal){.event = event, .error = -status};
    if (status == -ENOBUFS)
        return hpci_explain_mmap(EPERM, (size_t)sysconf(_SC_PAGESIZE));
    struct perf_event_attr attr;
    hpci_switch_log_attr(&attr);
    return hpci_explain_open(status, &(struct hpci_attempt){
                                         .event = set->layout->plan->events[event].name,
                                         .attr = &attr,
                                         .cpu = -1,
                                     });
}

static int open_system(hpc_counters *set)
{
    const int *cpus;
    size_t count = hpci_target_cpus(set->target, &cpus);
    set->system =
        hpci_system_usage_open(hpci_target_cgroup_fd(set->target), count ? cpus[count - 1] + 1 : 0,
                               set->layout->usage_fields);
    return set->system ? 0 : hpci_fail_memory();
}

static int open_family(hpc_counters *set)
{
    const int *pids;
    size_t count = hpc_target_processes(set->target, &pids);
    set->family = hpci_family_open(pids, count);
    return set->family ? 0 : hpci_fail_memory();
}

int hpci_accounts_open(hpc_counters *set)
{
    uint32_t fields = set->layout->usage_fields;
    if (hpci_counts_cpus(set))
        return fields ? open_system(set) : 0;
    if (fields & 1U << HPCI_BYTES_READ && (set->own || hpci_target_is(set, HPC_TARGET_SELF)))
        hpci_own_reads_wanted = true;
    int status = 0;
    if (set->follows || (set->inherits && fields & ~HPCI_USAGE_SCHEDULING))
        status = open_family(set);
    /* A thread's own files would do, but they go when it ends, and its last switches with them. */
    bool logs = set->inherits || (set->target && !hpci_splits_tasks(set));
    if (status == 0 && logs && fields & HPCI_USAGE_SCHEDULING)
        status = open_switch_log(set);
    return status;
}

void hpci_accounts_close(hpc_counters *set)
{
    hpci_family_close(set->family);
    hpci_system_usage_close(set->system);
    hpci_switch_log_close(set->switch_log, hpci_forked(&set->guard));
    set->family = NULL;
    set->system = NULL;
    set->switch_log = NULL;
}

static int add_source(hpc_counters *set, struct hpci_place model)
{
    if (model.usage_fields == 0)
        return 0;
    int status = 0;
    model.bare = true;
    model.part = HPCI_NO_PART;
    if (model.usage_source == HPCI_OF_CPU)
        status = hpci_part_of_cpu(set, model.cpu, NULL, &model.part);
    else if (model.role != HPCI_WHOLE)
        status = hpci_part_other(set, &model.part);
    if (status < 0)
        return status;
    return hpci_place_add(set, &model) ? 0 : -ENOMEM;
}

static int add_target_source(hpc_counters *set, uint32_t fields)
{
    return add_source(set, (struct hpci_place){.cpu = -1,
                                               .role = set->follows ? HPCI_WHOLE : HPCI_PLAIN,
                                               .usage_source = HPCI_OF_TARGET,
                                               .usage_fields = fields});
}

static void mark_machine_wide(struct hpci_layout *layout, uint32_t fields)
{
    for (size_t e = 0; e < layout->plan->event_count; e++)
        if (layout->inputs[e].usage >= 0 && fields & 1U << layout->inputs[e].usage)
            layout->inputs[e].flags |= HPC_VALUE_MACHINE_WIDE;
}

static int place_on_cpus(hpc_counters *set, uint32_t fields)
{
    const int *cpus;
    size_t count = hpci_target_cpus(set->target, &cpus);
    int status = 0;
    for (size_t i = 0; i < count && status == 0; i++)
        status = add_source(set, (struct hpci_place){.cpu = cpus[i],
                                                     .usage_source = HPCI_OF_CPU,
                                                     .usage_fields = fields & HPCI_USAGE_TIMES});
    if (count < set->online.count)
        mark_machine_wide(set->layout, ~(uint32_t)HPCI_USAGE_TIMES);
    return status < 0 ? status : add_target_source(set, fields & ~HPCI_USAGE_TIMES);
}

/* Threads of one process share its memory, which must count once. */
static void count_memory_once(hpc_counters *set)
{
    HPCI_EACH(place, &set->places)
        for (struct hpci_place **earlier = set->places.items; earlier < place; earlier++)
            if ((*earlier)->task.pid == (*place)->task.pid &&
                (*earlier)->usage_fields & HPCI_USAGE_LEVELS)
                (*place)->usage_fields &= ~HPCI_USAGE_LEVELS;
}

static int place_on_threads(hpc_counters *set, uint32_t fields)
{
    uint32_t logged = set->switch_log ? fields & HPCI_USAGE_SCHEDULING : 0;
    size_t count = set->places.count;
    int status = 0;
    for (size_t i = 0; i < count && status == 0; i++) {
        const struct hpci_place *place = set->places.items[i];
        bool first_of_task = place->cpu < 0 || place->cpu == set->online.items[0];
        if (place->task.tid && place->role == HPCI_PLAIN && first_of_task)
            status = add_source(set, (struct hpci_place){.task = place->task,
                                                         .cpu = -1,
                                                         .usage_fields = fields & ~logged});
    }
    if (fields & HPCI_USAGE_LEVELS)
        count_memory_once(set);
    return status < 0 ? status : add_target_source(set, logged);
}

static void read_target(hpc_counters *set, struct hpci_usage *usage)
{
    *usage = (struct hpci_usage){0};
    if (set->system)
        hpci_system_usage_read(set->system, usage);
    if (set->family)
        hpci_family_read(set->family, set->layout->usage_fields, usage);
    if (!hpci_target_is(set, HPC_TARGET_COMMAND))
        return;
    /* procfs rounds times down to a tick, which is all the time that a short command has. */
    const struct hpc_exit *ended = hpc_target_exit(set->target);
    if (ended) {
        hpci_raise_word(&usage->values[HPCI_USER_NS], ended->user_ns);
        hpci_raise_word(&usage->values[HPCI_SYSTEM_NS], ended->system_ns);
    }
}

static void read_switch_log(hpc_counters *set, struct hpci_usage *usage, uint64_t *words)
{
    struct hpci_switch_counts counts = hpci_switch_log_read(set->switch_log);
    hpci_usage_set(usage, HPCI_SWITCHES, counts.switches);
    hpci_usage_set(usage, HPCI_MIGRATIONS, counts.migrations);
    words[HPCI_USAGE_RECORDS] = counts.records;
    words[HPCI_USAGE_RECORDS_SEEN] = counts.records_seen;
}

/* Returns the fields that could be read. */
static uint32_t read_place(hpc_counters *set, const struct hpci_place *place,
                           const struct hpci_usage *of_target, uint64_t *words)
{
    struct hpci_usage usage = *of_target;
    if (place->usage_source == HPCI_OF_THREAD)
        hpci_usage_of_thread(place->task.pid, place->task.tid, place->usage_fields, &usage);
    else if (place->usage_source == HPCI_OF_CPU)
        hpci_system_usage_of_cpu(set->system, place->cpu, &usage);
    else if (set->switch_log)
        read_switch_log(set, &usage, words);

    /* Until its exec, a command has the memory of whoever launched it. */
    uint32_t fields = usage.known & ~(hpci_awaits_exec(set) ? HPCI_USAGE_LEVELS : 0);
    for (int field = 0; field < HPCI_USAGE_FIELDS; field++) {
        if (!(fields & 1U << field))
            continue;
        if (HPCI_USAGE_LEVELS & 1U << field)
            words[field] = usage.values[field] + 1;
        else if (words[field] == 0 || (int64_t)(usage.values[field] - words[field]) > 0)
            words[field] = usage.values[field];
    }
    return usage.known;
}

static bool is_read(const struct hpci_place *place)
{
    return place->usage_fields && place->usage_source != HPCI_OF_NOTHING && !place->ended;
}

static uint32_t read_all(hpc_counters *set, uint64_t *words)
{
    struct hpci_usage of_target;
    uint32_t known = 0;
    read_target(set, &of_target);
    HPCI_EACH(each, &set->places) {
        const struct hpci_place *place = *each;
        if (!is_read(place))
            continue;
        uint64_t *latest = set->now + place->usage_word;
        known |= read_place(set, place, &of_target, latest) & place->usage_fields;
        memmove(words + place->usage_word, latest, HPCI_USAGE_WORDS * sizeof *latest);
    }
    return known;
}

void hpci_accounts_read(hpc_counters *set, uint64_t *words)
{
    read_all(set, words);
}

static const char *why_unreadable(const hpc_counters *set, int field)
{
    if (hpci_target_is(set, HPC_TARGET_CGROUP))
        return "it needs a version 2 cgroup with the matching controller (memory or io); add that to the parent's cgroup.subtree_control";
    if (hpci_counts_cpus(set))
        return "procfs does not show it here; measure outside the container, or mount /proc in full";
    if (field == HPCI_MIGRATIONS)
        return "it fires in the kernel, where this user may not count, and procfs does not show it; run as root, or set kernel.perf_event_paranoid to 1";
    if (HPCI_USAGE_IO & 1U << field)
        return "/proc/PID/io is closed to this user, or the kernel keeps no I/O accounts; run as the process's owner or as root";
    return "procfs does not show it for this target; check that the process is alive and /proc is mounted";
}

static int check_readable(hpc_counters *set)
{
    uint32_t missing = set->layout->usage_fields & ~read_all(set, set->now);
    if (missing == 0)
        return 0;
    size_t event = event_among(set->layout, missing);
    set->refusal = (struct hpci_refusal){.event = event, .error = ENOENT};
    return hpci_fail(ENOENT, "cannot read %s: %s", set->layout->plan->events[event].name,
                     why_unreadable(set, set->layout->inputs[event].usage));
}

int hpci_accounts_place(hpc_counters *set)
{
    uint32_t fields = set->layout->usage_fields;
    int status;
    if (fields == 0)
        return 0;
    if (hpci_target_is(set, HPC_TARGET_CPUS))
        status = place_on_cpus(set, fields);
    else if (set->inherits || hpci_target_is(set, HPC_TARGET_CGROUP))
        status = add_target_source(set, fields);
    else
        status = place_on_threads(set, fields);
    return status < 0 ? status : check_readable(set);
}
