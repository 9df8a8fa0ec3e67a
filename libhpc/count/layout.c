#include "count/layout.h"

#include "base/error.h"

#include <string.h>

const struct hpci_encoding hpci_idle_encoding = {
    .attr = {.type = PERF_TYPE_SOFTWARE,
             .config = PERF_COUNT_SW_DUMMY,
             .exclude_kernel = 1,
             .exclude_hv = 1},
    .pmu = "software",
    .kind = HPCI_PMU_SOFTWARE,
    .core_type = -1,
};

static int describe_input(struct hpci_layout *layout, size_t index)
{
    const struct hpci_event *event = &layout->plan->events[index];
    struct hpci_input *input = &layout->inputs[index];
    input->backend = HPCI_NO_BACKEND;
    input->usage = -1;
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
    return status;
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
    layout->inputs[event] =
        (struct hpci_input){.backend = HPCI_NO_BACKEND, .absent = strdup(why), .usage = -1};
    layout->usage_fields = 0;
    for (size_t e = 0; e < layout->plan->event_count; e++)
        if (layout->inputs[e].usage >= 0)
            layout->usage_fields |= 1U << layout->inputs[e].usage;
    return layout->inputs[event].absent ? 0 : hpci_fail_memory();
}

void hpci_layout_use_accounts(struct hpci_layout *layout, size_t event, int field)
{
    remove_event(layout, event);
    layout->inputs[event].backend = HPCI_ACCOUNTS;
    layout->inputs[event].usage = field;
    layout->usage_fields |= 1U << field;
}

bool hpci_layout_counts_on_cores(const struct hpci_layout *layout)
{
    HPCI_EACH(group_plan, &layout->group_plans)
        if (group_plan->pmu->kind != HPCI_PMU_UNCORE)
            return true;
    return false;
}

int hpci_layout_refuse_in_rows(const struct hpci_layout *layout, size_t event, const char *reason)
{
    return hpci_fail(EINVAL, "rows by event cannot hold %s: %s; leave it out, or use an interval",
                     layout->plan->events[event].name, reason);
}

int hpci_layout_split(struct hpci_layout *layout, size_t index)
{
    int status = HPCI_PUSH(&layout->group_plans,
                           (struct hpci_group_plan){.pmu = layout->group_plans.items[index].pmu});
    if (status < 0)
        return status;
    struct hpci_group_plan *group_plan = &layout->group_plans.items[index];
    size_t kept = (group_plan->members.count + 1) / 2;
    for (size_t i = kept; i < group_plan->members.count && status == 0; i++)
        status = HPCI_PUSH(&layout->group_plans.items[layout->group_plans.count - 1].members,
                           group_plan->members.items[i]);
    group_plan->members.count = kept;
    return status;
}
