#include "count/perf/confirm.h"

#include "base/clock.h"
#include "base/error.h"
#include "count/perf/grouping.h"
#include "formula/counter_use.h"
#include "kernel/perf.h"
#include "machine/explain.h"

#include <sched.h>

/* A group that must take turns with others gets one within a few timer ticks of CPU time. */
#define TIMEOUT_NS (25 * HPCI_MILLISECOND)
#define TIMEOUT_IF_REQUIRED_NS (200 * HPCI_MILLISECOND)

enum verdict {
    RUNS,
    NEVER_RUNS,
    TOO_LARGE, /* even to open */
    UNTESTED   /* the real open will meet the same refusal, and explain it */
};

struct trial {
    int *fds;
    uint64_t *words;
    size_t opened;
};

static int open_trial(const struct hpci_group_plan *group_plan, struct trial *trial)
{
    HPCI_EACH(member, &group_plan->members) {
        bool leads = trial->opened == 0;
        struct perf_event_attr attr = member->attr;
        attr.read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        attr.disabled = leads;
        attr.pinned = 0;
        if (!member->encoding->no_exclude && !attr.exclude_user)
            attr.exclude_kernel = 1;
        int fd = hpci_perf_open(&attr, 0, -1, leads ? -1 : trial->fds[0], 0);
        if (fd < 0)
            return fd;
        trial->fds[trial->opened++] = fd;
    }
    return trial->opened ? hpci_perf_ioctl(trial->fds[0], PERF_EVENT_IOC_ENABLE, 0) : -EINVAL;
}

static enum verdict await_turn(const struct trial *trial, uint64_t timeout)
{
    enum {
        RUNNING = 2,
        HEADER = 3
    };
    uint64_t give_up = hpci_clock_ns(CLOCK_THREAD_CPUTIME_ID) + timeout;
    size_t size = (HEADER + trial->opened) * sizeof *trial->words;
    do {
        if (hpci_perf_read(trial->fds[0], trial->words, size) != (ssize_t)size)
            return UNTESTED;
        if (trial->words[RUNNING] > 0)
            return RUNS;
    } while (hpci_clock_ns(CLOCK_THREAD_CPUTIME_ID) < give_up);
    return NEVER_RUNS;
}

static enum verdict try_here(const struct hpci_group_plan *group_plan)
{
    size_t count = group_plan->members.count;
    struct trial trial = {calloc(count, sizeof(int)), calloc(count + 3, sizeof(uint64_t)), 0};
    enum verdict verdict = UNTESTED;
    int status = trial.fds && trial.words ? open_trial(group_plan, &trial) : -ENOMEM;
    if (status == 0)
        verdict = await_turn(&trial, group_plan->required ? TIMEOUT_IF_REQUIRED_NS : TIMEOUT_NS);
    else if (status == -EINVAL && trial.opened > 0)
        verdict = TOO_LARGE;
    while (trial.opened > 0)
        hpci_perf_close(trial.fds[--trial.opened]);
    free(trial.fds);
    free(trial.words);
    return verdict;
}

/* One core type's group runs only while the thread is on such a core. */
static enum verdict try_on(const struct hpci_group_plan *group_plan,
                           const struct hpci_cpulist *cpus)
{
    cpu_set_t before, during;
    CPU_ZERO(&during);
    for (size_t i = 0; i < cpus->count; i++)
        if (cpus->items[i] < CPU_SETSIZE)
            CPU_SET(cpus->items[i], &during);
    if (sched_getaffinity(0, sizeof before, &before) != 0 ||
        sched_setaffinity(0, sizeof during, &during) != 0)
        return UNTESTED;
    enum verdict verdict = try_here(group_plan);
    sched_setaffinity(0, sizeof before, &before);
    return verdict;
}

static enum verdict try_group(const struct hpci_group_plan *group_plan)
{
    if (group_plan->pmu->kind != HPCI_PMU_CORE || group_plan->members.count < 2)
        return UNTESTED;
    const struct hpci_cpulist *cpus = &group_plan->pmu->cpus;
    return cpus->count > 0 ? try_on(group_plan, cpus) : try_here(group_plan);
}

static bool does_not_fit(enum verdict verdict)
{
    return verdict == NEVER_RUNS || verdict == TOO_LARGE;
}

static int give_up_on(struct hpci_layout *layout, size_t index, bool allow_absent)
{
    const struct hpci_group_plan *group_plan = &layout->group_plans.items[index];
    const struct hpci_group_member *members = group_plan->members.items;
    size_t count = group_plan->members.count;
    int status = hpci_explain_never_ran(layout->plan->events[members->event].name);
    if (!allow_absent || layout->sampled != HPCI_NO_EVENT)
        return status;
    size_t *events = calloc(count, sizeof *events);
    if (!events)
        return hpci_fail_memory();
    for (size_t i = 0; i < count; i++)
        events[i] = members[i].event;
    status = 0;
    for (size_t i = 0; i < count && status == 0; i++)
        if (!layout->inputs[events[i]].absent)
            status = hpci_layout_make_absent(layout, events[i], hpc_last_error());
    free(events);
    return status;
}

static unsigned general_counters(const struct hpci_group_plan *group_plan)
{
    struct hpci_host host = {0};
    struct hpci_counter_use use = hpci_counter_use_new(&host);
    hpci_host_free(&host);
    HPCI_EACH(member, &group_plan->members)
        hpci_counter_use_add(&use, member->encoding);
    return use.general;
}

/* A new plan keeps each column's events together. A group that is still too large holds one
 * column, and there is nothing better than to cut it in two. */
static int make_smaller(struct hpci_layout *layout, size_t index)
{
    unsigned counters = general_counters(&layout->group_plans.items[index]);
    if (!counters || (layout->too_many_counters && counters >= layout->too_many_counters))
        return hpci_layout_split(layout, index);
    layout->too_many_counters = counters;
    return HPCI_PACK_AGAIN;
}

int hpci_confirm_groups(struct hpci_layout *layout, bool allow_absent)
{
    int status = 0;
    for (size_t index = 0; index < layout->group_plans.count && status == 0;) {
        const struct hpci_group_plan *group_plan = &layout->group_plans.items[index];
        enum verdict verdict = try_group(group_plan);
        if (does_not_fit(verdict) && !group_plan->required) {
            status = make_smaller(layout, index);
        } else if (verdict == NEVER_RUNS) {
            status = give_up_on(layout, index, allow_absent);
            index = 0;
        } else {
            index++;
        }
    }
    return status;
}

/* Top-down's group has a counter of its own. */
static bool competes_with(const struct hpci_group_plan *group_plan, const struct hpci_encoding *pmu)
{
    HPCI_EACH(member, &group_plan->members)
        if (member->encoding->needs_slots)
            return false;
    return group_plan->pmu->kind == HPCI_PMU_CORE && group_plan->pmu->pmu_type == pmu->pmu_type;
}

bool hpci_confirm_takes_turns(const struct hpci_layout *layout,
                              const struct hpci_group_plan *group_plan)
{
    struct hpci_group_plan all = {.pmu = group_plan->pmu};
    if (!competes_with(group_plan, group_plan->pmu))
        return false;
    HPCI_EACH(other, &layout->group_plans)
        if (competes_with(other, group_plan->pmu))
            HPCI_EACH(member, &other->members)
                HPCI_PUSH(&all.members, *member);
    bool turns = all.members.count > group_plan->members.count && does_not_fit(try_group(&all));
    HPCI_ARRAY_FREE(&all.members);
    return turns;
}
