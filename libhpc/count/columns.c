#include "count/columns.h"

#include "machine/explain.h"

#include <string.h>

static struct hpc_column describe_planned(const struct hpci_layout *layout, size_t index)
{
    const struct hpci_column *planned = &layout->plan->columns[index];
    struct hpc_column column = {.name = planned->name,
                                .unit = planned->unit,
                                .description = planned->description,
                                .formula = planned->formula,
                                .absent = planned->absent};
    if (planned->event < 0)
        column.kind = HPC_COLUMN_FORMULA;
    else if (planned->level)
        column.kind = HPC_COLUMN_LEVEL;
    for (size_t e = 0; e < layout->plan->event_count; e++) {
        const struct hpci_input *input = &layout->inputs[e];
        if ((!input->flags && !input->absent) || !hpci_plan_column_uses(layout->plan, index, e))
            continue;
        column.flags |= input->flags;
        if (!column.absent)
            column.absent = input->absent;
    }
    if (column.absent)
        column.flags = HPC_VALUE_NOT_COUNTED;
    return column;
}

static struct hpc_column describe_input(const struct hpci_layout *layout, size_t index)
{
    const struct hpci_event *event = &layout->plan->events[index];
    const struct hpci_input *input = &layout->inputs[index];
    return (struct hpc_column){.name = event->name,
                               .unit = event->unit,
                               .description = "",
                               .absent = input->absent,
                               .kind = event->level ? HPC_COLUMN_LEVEL : HPC_COLUMN_COUNT,
                               .flags = input->absent ? HPC_VALUE_NOT_COUNTED : input->flags,
                               .is_input = 1};
}

static bool needs_own_column(const struct hpci_plan *plan, size_t event)
{
    bool in_formula = false;
    for (size_t index = 0; index < plan->column_count; index++) {
        const struct hpci_column *column = &plan->columns[index];
        if (column->event == (int)event && strcmp(column->name, plan->events[event].name) == 0)
            return false;
        in_formula |= column->event < 0 && hpci_plan_column_uses(plan, index, event);
    }
    return in_formula;
}

static void write_notes(hpc_counters *set)
{
    uint32_t flags = 0;
    if (set->layout->plan->note)
        hpci_notes_add(&set->notes, "%s", set->layout->plan->note);
    for (size_t index = 0; index < set->column_count; index++)
        flags |= set->columns[index].flags;
    if (flags & HPC_VALUE_USER_ONLY)
        hpci_notes_add(
            &set->notes,
            "this user may not count in the kernel, so events count in user mode only; for both, run as root or set kernel.perf_event_paranoid to 1");
}

int hpci_columns_describe(hpc_counters *set, bool with_inputs)
{
    const struct hpci_plan *plan = set->layout->plan;
    set->columns = calloc(plan->column_count + plan->event_count + 1, sizeof *set->columns);
    set->column_inputs = calloc(plan->event_count + 1, sizeof *set->column_inputs);
    if (!set->columns || !set->column_inputs)
        return hpci_fail_memory();
    for (size_t index = 0; index < plan->column_count; index++)
        set->columns[set->column_count++] = describe_planned(set->layout, index);
    for (size_t e = 0; with_inputs && e < plan->event_count; e++) {
        if (!needs_own_column(plan, e))
            continue;
        set->column_inputs[set->column_count - plan->column_count] = e;
        set->columns[set->column_count++] = describe_input(set->layout, e);
    }
    write_notes(set);
    return 0;
}

/* A group that waits for its turn gets one well within this time. */
#define STARVED_NS UINT64_C(50000000)

void hpci_columns_note_starved(hpc_counters *set)
{
    HPCI_EACH(group_plan, &set->layout->group_plans) {
        uint64_t enabled = 0, running = 0;
        HPCI_EACH(group, &set->groups) {
            if (group->group_plan == group_plan && group->present) {
                enabled += set->sum[group->word + HPCI_GROUP_ENABLED];
                running += set->sum[group->word + HPCI_GROUP_RUNNING];
            }
        }
        size_t event = group_plan->members.items->event;
        if (enabled == 0 || running > 0 || event == HPCI_NO_EVENT ||
            group_plan->pmu->core_type >= 0)
            continue;
        const char *name = set->layout->plan->events[event].name;
        if (enabled < STARVED_NS)
            hpci_fail(
                EBUSY,
                "%s had no turn on a counter in so short a time; measure for longer, or count fewer events",
                name);
        else
            hpci_explain_never_ran(name);
        hpci_notes_add(&set->notes, "%s", hpc_last_error());
        return;
    }
}

size_t hpc_counters_columns(const hpc_counters *set)
{
    return set->column_count;
}

const struct hpc_column *hpc_counters_column(const hpc_counters *set, size_t index)
{
    return index < set->column_count ? &set->columns[index] : NULL;
}

const char *hpc_counters_note(const hpc_counters *set, size_t index)
{
    return hpci_notes_get(&set->notes, index);
}

const struct hpc_part *hpc_counters_part(const hpc_counters *set, size_t index)
{
    return index < set->parts.count ? &set->parts.items[index]->described : NULL;
}
