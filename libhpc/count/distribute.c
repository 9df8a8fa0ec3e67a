#include "count/distribute.h"

#include "count/accounts.h"
#include "count/attach.h"
#include "count/exits.h"
#include "count/follow.h"
#include "count/parts.h"
#include "count/place.h"
#include "count/user_pages.h"

#include <sys/syscall.h>
#include <unistd.h>

static int add_on_cpu(hpc_counters *set, int cpu, struct hpci_group_plan *uncore,
                      struct hpci_place **place)
{
    struct hpci_place model = {.cpu = cpu, .uncore = uncore};
    int status = hpci_part_of_cpu(set, cpu, uncore ? uncore->pmu->pmu : NULL, &model.part);
    if (status < 0)
        return status;
    *place = hpci_place_add(set, &model);
    return *place ? hpci_place_open(set, *place) : -ENOMEM;
}

static bool is_counted(const hpc_counters *set, size_t event)
{
    HPCI_EACH(group, &set->groups)
        HPCI_EACH(member, &group->group_plan->members)
            if (group->present && member->event == event)
                return true;
    return false;
}

/* sysfs may list a box that has no device behind it. It is skipped if another one answers. */
static int place_box(hpc_counters *set, struct hpci_group_plan *group_plan, int cpu)
{
    struct hpci_place *place = NULL;
    int status = add_on_cpu(set, cpu, group_plan, &place);
    if (!place || set->refusal.grouped || (status != -ENOENT && status != -EINVAL))
        return status;
    hpci_place_groups(set, place)->present = false;
    return 0;
}

static int check_some_box_answers(hpc_counters *set)
{
    HPCI_EACH(each, &set->places) {
        struct hpci_place_group *group = hpci_place_groups(set, *each);
        if (group->present || is_counted(set, group->group_plan->members.items->event))
            continue;
        group->present = true;
        int status = hpci_place_open(set, *each);
        if (status < 0)
            return status;
    }
    return 0;
}

static bool is_whole_machine(const hpc_counters *set)
{
    const int *cpus;
    return hpci_target_is(set, HPC_TARGET_CPUS) &&
           hpci_target_cpus(set->target, &cpus) >= set->online.count;
}

static int place_uncore(hpc_counters *set)
{
    int status = 0;
    HPCI_EACH(group_plan, &set->layout->group_plans) {
        if (group_plan->pmu->kind != HPCI_PMU_UNCORE)
            continue;
        for (size_t i = 0; i < group_plan->pmu->cpus.count && status == 0; i++)
            status = place_box(set, group_plan, group_plan->pmu->cpus.items[i]);
        HPCI_EACH(member, &group_plan->members)
            if (!set->clone && !is_whole_machine(set))
                set->layout->inputs[member->event].flags |= HPC_VALUE_MACHINE_WIDE;
    }
    if (status == 0)
        status = check_some_box_answers(set);
    /* Only now: on some memory controllers each open resets all the counters. */
    HPCI_EACH(place, &set->places)
        hpci_place_enable(set, *place);
    return status;
}

static bool has_place_group_plans(const struct hpci_layout *layout)
{
    HPCI_EACH(group_plan, &layout->group_plans)
        if (group_plan->pmu->kind != HPCI_PMU_UNCORE)
            return true;
    return false;
}

static int place_on_cpus(hpc_counters *set)
{
    const int *cpus;
    size_t count = has_place_group_plans(set->layout) ? hpci_target_cpus(set->target, &cpus) : 0;
    for (size_t i = 0; i < count; i++) {
        struct hpci_place *place = NULL;
        int status = add_on_cpu(set, cpus[i], NULL, &place);
        bool offline = place && status == -ENODEV && !hpci_cpulist_has(&set->online, cpus[i]);
        if (!place || (status < 0 && !offline))
            return status;
        place->stale = offline;
        hpci_place_enable(set, place);
    }
    return 0;
}

static int place_following(hpc_counters *set)
{
    int status = hpci_attach(set, HPCI_WHOLE);
    if (status == 0 && set->hears_exits)
        status = hpci_exits_open(set);
    struct hpci_place rest = {.cpu = -1,
                              .role = HPCI_REST,
                              .bare = true,
                              .usage_source = HPCI_OF_NOTHING,
                              .usage_fields = set->layout->usage_fields & ~HPCI_USAGE_LEVELS};
    if (status == 0)
        status = hpci_part_other(set, &rest.part);
    if (status < 0)
        return status;
    set->rest = hpci_place_add(set, &rest);
    return set->rest ? hpci_follow(set) : -ENOMEM;
}

static int place_on_target(hpc_counters *set)
{
    enum hpci_place_role role = hpci_splits_tasks(set) ? HPCI_THREAD : HPCI_PLAIN;
    if (set->own)
        return hpci_attach_task(set, (struct hpci_task){getpid(), (int)syscall(SYS_gettid)}, role);
    if (hpci_counts_cpus(set))
        return place_on_cpus(set);
    if (set->follows)
        return place_following(set);
    bool opens_nothing = set->inherits && !has_place_group_plans(set->layout) && !set->switch_log;
    return opens_nothing ? 0 : hpci_attach(set, role);
}

static int add_reference_events(hpc_counters *set)
{
    bool by_cpu = hpci_splits_cpus(set) || set->hears_exits;
    if (set->clone || !has_place_group_plans(set->layout))
        return 0;
    /* A cgroup's time also stands still while it idles, so only a broken group shows an offline
     * CPU. */
    if (hpci_target_is(set, HPC_TARGET_CGROUP))
        return hpci_layout_lead_with_software(set->layout, 2);
    /* Only a software event tells for how long a task was on one CPU. */
    if (!by_cpu || hpci_counts_cpus(set))
        return 0;
    int status = hpci_layout_lead_with_software(set->layout, 1);
    return status == 0 && set->hears_exits ? hpci_layout_ask_for_names(set->layout) : status;
}

static int place_once(hpc_counters *set)
{
    set->refusal = (struct hpci_refusal){.event = HPCI_NO_EVENT};
    set->word_count = HPCI_CLOCK_WORD + 1;
    set->hears_exits = set->follows && !set->period && hpci_exits_affordable(set);
    int status = add_reference_events(set);
    if (status == 0)
        status = hpci_accounts_open(set);
    if (status == 0)
        status = place_uncore(set);
    if (status == 0)
        status = place_on_target(set);
    if (status == 0)
        status = hpci_accounts_place(set);
    /* Even with nothing to count there is the clock, which needs words. */
    struct hpci_place idle = {.cpu = -1, .bare = true, .part = HPCI_NO_PART};
    if (status == 0 && set->places.count == 0 && !hpci_place_add(set, &idle))
        status = -ENOMEM;
    return status;
}

void hpci_unplace(hpc_counters *set)
{
    hpci_exits_close(set);
    hpci_places_free(set);
    hpci_accounts_close(set);
    hpci_parts_free(set);
    hpci_map_free(&set->threads);
    set->rest = NULL;
    set->searches = 0;
}

/* The field that counts the same as a refused event, or -1. */
static int other_source(const hpc_counters *set, const struct hpci_refusal *refusal)
{
    const struct hpci_event *event = &set->layout->plan->events[refusal->event];
    bool forbidden =
        refusal->error == EACCES || refusal->error == EPERM || refusal->error == ENOSYS;
    if (!refusal->group_plan || !forbidden || hpci_counts_cpus(set) || set->period ||
        event->encodings->attr.type != PERF_TYPE_SOFTWARE || event->encodings->attr.exclude_kernel)
        return -1;
    if (event->encodings->attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES)
        return HPCI_SWITCHES;
    return event->encodings->attr.config == PERF_COUNT_SW_CPU_MIGRATIONS ? HPCI_MIGRATIONS : -1;
}

static bool splitting_may_help(const struct hpci_refusal *refusal)
{
    return refusal->grouped && !refusal->group_plan->required &&
           (refusal->error == EINVAL || refusal->error == E2BIG ||
            (refusal->error == ENOSPC && refusal->group_plan->pmu->kind != HPCI_PMU_SOFTWARE));
}

static bool is_about_the_event(int error)
{
    return error != ESRCH && error != EMFILE && error != ENFILE && error != ENOMEM;
}

/* Returns 0 if the layout has changed so that another try is worthwhile. */
static int adapt(hpc_counters *set, int status, bool allow_absent)
{
    struct hpci_layout *layout = set->layout;
    const struct hpci_refusal *refusal = &set->refusal;
    if (set->clone || refusal->event == HPCI_NO_EVENT || !is_about_the_event(refusal->error) ||
        !is_about_the_event(-status))
        return status;
    if (splitting_may_help(refusal))
        return hpci_layout_split(layout, (size_t)(refusal->group_plan - layout->group_plans.items));
    int field = other_source(set, refusal);
    if (field >= 0) {
        hpci_layout_use_usage(layout, refusal->event, field);
        return 0;
    }
    if (allow_absent && refusal->event != layout->sampled)
        return hpci_layout_make_absent(layout, refusal->event, hpc_last_error());
    return status;
}

static bool needs_online_cpus(const hpc_counters *set)
{
    return set->target || hpci_splits_cpus(set);
}

int hpci_distribute(hpc_counters *set, bool allow_absent)
{
    int status = needs_online_cpus(set) ? hpci_cpulist_online(&set->online) : 0;
    if (status < 0)
        return hpci_fail(-status, "cannot list the online CPUs; check that /sys is mounted");
    while ((status = place_once(set)) < 0) {
        hpci_unplace(set);
        if ((status = adapt(set, status, allow_absent)) < 0)
            return status;
    }
    hpci_user_pages_map(set);
    return 0;
}
