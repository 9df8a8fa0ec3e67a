#include "count/perf/grouping.h"

#include "base/error.h"

#include <string.h>

/* Far below the 16 KiB that the kernel allows a group's read. */
enum {
    MAX_SOFTWARE_MEMBERS = 256
};

static int add_group_plan(struct hpci_layout *layout, const struct hpci_encoding *pmu,
                          bool required)
{
    return HPCI_PUSH(&layout->group_plans,
                     (struct hpci_group_plan){.pmu = pmu, .required = required});
}

static struct hpci_group_plan *last_group_plan(struct hpci_layout *layout)
{
    return &layout->group_plans.items[layout->group_plans.count - 1];
}

static int add_member(struct hpci_group_plan *group_plan, size_t event,
                      const struct hpci_encoding *encoding)
{
    struct hpci_group_member member = {event, encoding, encoding->attr};
    /* Periods and precision are for sampling, and x86 refuses precision without a period. */
    member.attr.sample_period = 0;
    member.attr.freq = 0;
    member.attr.precise_ip = 0;
    return HPCI_PUSH(&group_plan->members, member);
}

static bool is_software(const struct hpci_encoding *encoding)
{
    return encoding->kind == HPCI_PMU_SOFTWARE;
}

static bool same_pmu(const struct hpci_encoding *a, const struct hpci_encoding *b)
{
    return a->kind == b->kind && a->pmu_type == b->pmu_type && strcmp(a->pmu, b->pmu) == 0;
}

static bool is_ours(const struct hpci_layout *layout, size_t event)
{
    return layout->inputs[event].backend == HPCI_PERF_EVENT;
}

static bool needs_group(const struct hpci_layout *layout, size_t event, size_t number)
{
    const struct hpci_encoding *encoding = &layout->plan->events[event].encodings[number];
    HPCI_EACH(group_plan, &layout->group_plans)
        HPCI_EACH(member, &group_plan->members)
            if (member->encoding == encoding)
                return false;
    return is_ours(layout, event);
}

/* A group's software events join its hardware, unless that is machine-wide or one core type. */
static bool may_join(const struct hpci_encoding *pmu, const struct hpci_encoding *encoding)
{
    return same_pmu(pmu, encoding) || (is_software(encoding) && pmu->cpus.count == 0);
}

static int plan_group_on_pmu(struct hpci_layout *layout, const struct hpci_group *group,
                             const struct hpci_encoding *pmu)
{
    int status = add_group_plan(layout, pmu, group->required);
    for (size_t i = 0; i < group->count && status == 0; i++) {
        const struct hpci_event *event = &layout->plan->events[group->events[i]];
        for (size_t n = 0; n < event->encoding_count && status == 0; n++)
            if (may_join(pmu, &event->encodings[n]) && needs_group(layout, group->events[i], n))
                status =
                    add_member(last_group_plan(layout), group->events[i], &event->encodings[n]);
    }
    return status;
}

static int plan_group(struct hpci_layout *layout, const struct hpci_group *group)
{
    int status = 0;
    for (size_t i = 0; i < group->count; i++) {
        const struct hpci_event *event = &layout->plan->events[group->events[i]];
        for (size_t n = 0; n < event->encoding_count && status == 0; n++)
            if (!is_software(&event->encodings[n]) && needs_group(layout, group->events[i], n))
                status = plan_group_on_pmu(layout, group, &event->encodings[n]);
    }
    return status;
}

static bool takes_software(const struct hpci_group_plan *group_plan)
{
    return is_software(group_plan->pmu) && !group_plan->pmu->attr.pinned &&
           group_plan->members.count < MAX_SOFTWARE_MEMBERS;
}

/* Software events share groups, to be read in one call, but not with hardware, whose turns they
 * would have to wait for. All else stands alone: some memory controllers refuse groups. */
static int group_alone(struct hpci_layout *layout, size_t event,
                       const struct hpci_encoding *encoding)
{
    if (is_software(encoding) && !encoding->attr.pinned)
        HPCI_EACH(group_plan, &layout->group_plans)
            if (takes_software(group_plan))
                return add_member(group_plan, event, encoding);
    int status = add_group_plan(layout, encoding, false);
    return status < 0 ? status : add_member(last_group_plan(layout), event, encoding);
}

static void move_to_front(struct hpci_layout *layout, size_t index)
{
    struct hpci_group_plan *group_plans = layout->group_plans.items;
    struct hpci_group_plan moved = group_plans[index];
    memmove(group_plans + 1, group_plans, index * sizeof *group_plans);
    group_plans[0] = moved;
}

static int group_by_pmu(struct hpci_layout *layout)
{
    const struct hpci_plan *plan = layout->plan;
    int status = 0;
    for (size_t g = 0; g < plan->group_count && status == 0; g++)
        status = plan_group(layout, &plan->groups[g]);
    for (size_t e = 0; e < plan->event_count; e++)
        for (size_t n = 0; n < plan->events[e].encoding_count && status == 0; n++)
            if (needs_group(layout, e, n))
                status = group_alone(layout, e, &plan->events[e].encodings[n]);
    /* A start reads the hardware last, so that it does not count the reading of the rest. */
    for (size_t b = 0; b < layout->group_plans.count; b++)
        if (layout->group_plans.items[b].pmu->kind != HPCI_PMU_CORE)
            move_to_front(layout, b);
    return status;
}

static int join_sampled(struct hpci_layout *layout, size_t index)
{
    const struct hpci_event *event = &layout->plan->events[index];
    struct hpci_group_plan *group_plan = last_group_plan(layout);
    if (!is_ours(layout, index))
        return 0;
    if (event->level)
        return hpci_layout_refuse_in_rows(layout, index, "it is a level, and not a count");
    if (event->machine_wide)
        return hpci_layout_refuse_in_rows(
            layout, index, "it counts the whole machine, and these rows are per thread");
    if (event->hybrid && event->encoding_count > 1)
        return hpci_layout_refuse_in_rows(
            layout, index,
            "each core type would count its own periods (name one type's event, and pin the target there)");
    int status = 0;
    for (size_t n = 0; n < event->encoding_count && status == 0; n++) {
        if (is_software(group_plan->pmu))
            group_plan->pmu = &event->encodings[n];
        status = add_member(group_plan, index, &event->encodings[n]);
    }
    return status;
}

static int group_under_sampled(struct hpci_layout *layout)
{
    int status = add_group_plan(layout, &hpci_idle_encoding, true);
    if (status == 0)
        status = join_sampled(layout, layout->sampled);
    for (size_t e = 0; e < layout->plan->event_count && status == 0; e++)
        if (e != layout->sampled)
            status = join_sampled(layout, e);
    return status;
}

int hpci_layout_group(struct hpci_layout *layout)
{
    for (size_t e = 0; e < layout->plan->event_count; e++) {
        const struct hpci_event *event = &layout->plan->events[e];
        struct hpci_input *input = &layout->inputs[e];
        if (input->backend != HPCI_NO_BACKEND || input->absent || event->os != HPCI_OS_NONE)
            continue;
        input->backend = HPCI_PERF_EVENT;
        input->pooled = event->hybrid;
        input->unscaled = event->some_cores;
    }
    bool sampled = layout->sampled != HPCI_NO_EVENT && is_ours(layout, layout->sampled);
    return sampled ? group_under_sampled(layout) : group_by_pmu(layout);
}

int hpci_layout_lead_with_software(struct hpci_layout *layout, size_t members)
{
    size_t index = 0;
    while (index < layout->group_plans.count && !takes_software(&layout->group_plans.items[index]))
        index++;
    int status =
        index < layout->group_plans.count ? 0 : add_group_plan(layout, &hpci_idle_encoding, false);
    if (status < 0)
        return status;
    move_to_front(layout, index);
    while (status == 0 && layout->group_plans.items->members.count < members)
        status = add_member(layout->group_plans.items, HPCI_NO_EVENT, &hpci_idle_encoding);
    return status;
}

int hpci_layout_ask_for_names(struct hpci_layout *layout)
{
    struct hpci_group_plan *first = layout->group_plans.items;
    HPCI_EACH(member, &first->members)
        if (member->attr.comm)
            return 0;
    int status = add_member(first, HPCI_NO_EVENT, &hpci_idle_encoding);
    if (status == 0)
        first->members.items[first->members.count - 1].attr.comm = 1;
    return status;
}
