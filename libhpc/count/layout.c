#include "count/layout.h"

#include "base/error.h"
#include "kernel/usage.h"

#include <string.h>

/* Far below the 16 KiB that the kernel allows a group's read. */
enum {
    MAX_SOFTWARE_MEMBERS = 256
};

const struct hpci_encoding hpci_idle_encoding = {
    .attr = {.type = PERF_TYPE_SOFTWARE,
             .config = PERF_COUNT_SW_DUMMY,
             .exclude_kernel = 1,
             .exclude_hv = 1},
    .pmu = "software",
    .kind = HPCI_PMU_SOFTWARE,
    .core_type = -1,
};

static const int usage_fields[] = {
    [HPCI_OS_NONE] = -1,
    [HPCI_OS_USER_TIME] = HPCI_USER_NS,
    [HPCI_OS_SYSTEM_TIME] = HPCI_SYSTEM_NS,
    [HPCI_OS_RESIDENT_MEMORY] = HPCI_RESIDENT_BYTES,
    [HPCI_OS_PRIVATE_MEMORY] = HPCI_PRIVATE_BYTES,
    [HPCI_OS_BYTES_READ] = HPCI_BYTES_READ,
    [HPCI_OS_BYTES_WRITTEN] = HPCI_BYTES_WRITTEN,
    [HPCI_OS_PAGE_INS] = HPCI_PAGE_INS,
    [HPCI_OS_PAGE_OUTS] = HPCI_PAGE_OUTS,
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

static bool is_placed(const struct hpci_layout *layout, const struct hpci_encoding *encoding)
{
    HPCI_EACH(group_plan, &layout->group_plans)
        HPCI_EACH(member, &group_plan->members)
            if (member->encoding == encoding)
                return true;
    return false;
}

/* A group's software events join its hardware, unless that is machine-wide or one core type. */
static bool may_join(const struct hpci_encoding *pmu, const struct hpci_encoding *encoding)
{
    return same_pmu(pmu, encoding) || (is_software(encoding) && pmu->cpus.count == 0);
}

static int group_plan_group_on(struct hpci_layout *layout, const struct hpci_group *group,
                               const struct hpci_encoding *pmu)
{
    int status = add_group_plan(layout, pmu, group->required);
    for (size_t i = 0; i < group->count && status == 0; i++) {
        const struct hpci_event *event = &layout->plan->events[group->events[i]];
        for (size_t p = 0; p < event->encoding_count && status == 0; p++)
            if (may_join(pmu, &event->encodings[p]) && !is_placed(layout, &event->encodings[p]))
                status =
                    add_member(last_group_plan(layout), group->events[i], &event->encodings[p]);
    }
    return status;
}

static int group_plan_group(struct hpci_layout *layout, const struct hpci_group *group)
{
    int status = 0;
    for (size_t i = 0; i < group->count; i++) {
        const struct hpci_event *event = &layout->plan->events[group->events[i]];
        for (size_t p = 0; p < event->encoding_count && status == 0; p++)
            if (!is_software(&event->encodings[p]) && !is_placed(layout, &event->encodings[p]))
                status = group_plan_group_on(layout, group, &event->encodings[p]);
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
static int place_alone(struct hpci_layout *layout, size_t event,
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

static int group_plan_by_pmu(struct hpci_layout *layout)
{
    const struct hpci_plan *plan = layout->plan;
    int status = 0;
    for (size_t g = 0; g < plan->group_count && status == 0; g++)
        status = group_plan_group(layout, &plan->groups[g]);
    for (size_t e = 0; e < plan->event_count; e++)
        for (size_t p = 0; p < plan->events[e].encoding_count && status == 0; p++)
            if (!is_placed(layout, &plan->events[e].encodings[p]))
                status = place_alone(layout, e, &plan->events[e].encodings[p]);
    /* A start reads the hardware last, so that it does not count the reading of the rest. */
    for (size_t b = 0; b < layout->group_plans.count; b++)
        if (layout->group_plans.items[b].pmu->kind != HPCI_PMU_CORE)
            move_to_front(layout, b);
    return status;
}

static int refuse_unsampled(const struct hpci_event *event, const char *reason)
{
    return hpci_fail(EINVAL, "rows by event cannot hold %s: %s; leave it out, or use an interval",
                     event->name, reason);
}

static int join_sampled(struct hpci_layout *layout, size_t index)
{
    const struct hpci_event *event = &layout->plan->events[index];
    struct hpci_group_plan *group_plan = last_group_plan(layout);
    if (event->absent)
        return 0;
    if (event->os != HPCI_OS_NONE)
        return refuse_unsampled(event, "the kernel cannot read it at the moment that a row ends");
    if (event->machine_wide)
        return refuse_unsampled(event,
                                "it counts the whole machine, and these rows are per thread");
    if (event->hybrid && event->encoding_count > 1)
        return refuse_unsampled(
            event,
            "each core type would count its own periods (name one type's event, and pin the target there)");
    int status = 0;
    for (size_t p = 0; p < event->encoding_count && status == 0; p++) {
        if (is_software(group_plan->pmu))
            group_plan->pmu = &event->encodings[p];
        status = add_member(group_plan, index, &event->encodings[p]);
    }
    return status;
}

static int group_plan_under_sampled(struct hpci_layout *layout)
{
    const struct hpci_event *leader = &layout->plan->events[layout->sampled];
    if (leader->absent)
        return hpci_fail(ENOENT, "%s", leader->absent);
    int status = add_group_plan(layout, &hpci_idle_encoding, true);
    if (status == 0)
        status = join_sampled(layout, layout->sampled);
    for (size_t e = 0; e < layout->plan->event_count && status == 0; e++)
        if (e != layout->sampled)
            status = join_sampled(layout, e);
    return status;
}

static int describe_input(struct hpci_layout *layout, size_t index)
{
    const struct hpci_event *event = &layout->plan->events[index];
    struct hpci_input *input = &layout->inputs[index];
    input->usage = usage_fields[event->os];
    input->pooled = event->hybrid;
    input->unscaled = event->some_cores;
    if (input->usage >= 0)
        layout->usage_fields |= 1U << input->usage;
    input->absent = event->absent ? strdup(event->absent) : NULL;
    return event->absent && !input->absent ? hpci_fail_memory() : 0;
}

int hpci_layout_init(struct hpci_layout *layout, struct hpci_plan *plan, size_t sampled)
{
    *layout = (struct hpci_layout){.plan = plan, .sampled = sampled};
    layout->inputs = calloc(plan->event_count + 1, sizeof *layout->inputs);
    if (!layout->inputs)
        return hpci_fail_memory();
    int status = 0;
    for (size_t e = 0; e < plan->event_count && status == 0; e++)
        status = describe_input(layout, e);
    if (status < 0)
        return status;
    return sampled == HPCI_NO_EVENT ? group_plan_by_pmu(layout) : group_plan_under_sampled(layout);
}

void hpci_layout_free(struct hpci_layout *layout)
{
    HPCI_EACH(group_plan, &layout->group_plans)
        HPCI_ARRAY_FREE(&group_plan->members);
    HPCI_ARRAY_FREE(&layout->group_plans);
    for (size_t e = 0; layout->inputs && e < layout->plan->event_count; e++)
        free(layout->inputs[e].absent);
    free(layout->inputs);
    if (layout->plan)
        hpci_plan_free(layout->plan);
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

int hpci_layout_split(struct hpci_layout *layout, size_t index)
{
    int status = add_group_plan(layout, layout->group_plans.items[index].pmu, false);
    if (status < 0)
        return status;
    struct hpci_group_plan *group_plan = &layout->group_plans.items[index];
    size_t kept = (group_plan->members.count + 1) / 2;
    for (size_t i = kept; i < group_plan->members.count && status == 0; i++)
        status = HPCI_PUSH(&last_group_plan(layout)->members, group_plan->members.items[i]);
    group_plan->members.count = kept;
    return status;
}

static void remove_from(struct hpci_group_plan *group_plan, size_t event)
{
    size_t kept = 0;
    HPCI_EACH(member, &group_plan->members)
        if (member->event != event)
            group_plan->members.items[kept++] = *member;
    group_plan->members.count = kept;
}

static void remove_event(struct hpci_layout *layout, size_t event)
{
    size_t kept = 0;
    HPCI_EACH(group_plan, &layout->group_plans) {
        remove_from(group_plan, event);
        if (group_plan->members.count > 0)
            layout->group_plans.items[kept++] = *group_plan;
        else
            HPCI_ARRAY_FREE(&group_plan->members);
    }
    layout->group_plans.count = kept;
}

int hpci_layout_make_absent(struct hpci_layout *layout, size_t event, const char *why)
{
    remove_event(layout, event);
    layout->inputs[event] = (struct hpci_input){.absent = strdup(why), .usage = -1};
    layout->usage_fields = 0;
    for (size_t e = 0; e < layout->plan->event_count; e++)
        if (layout->inputs[e].usage >= 0)
            layout->usage_fields |= 1U << layout->inputs[e].usage;
    return layout->inputs[event].absent ? 0 : hpci_fail_memory();
}

void hpci_layout_use_usage(struct hpci_layout *layout, size_t event, int field)
{
    remove_event(layout, event);
    layout->inputs[event].usage = field;
    layout->usage_fields |= 1U << field;
}
