#include "count/columns.h"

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
    for (size_t index = 0; index < set->columns.count; index++)
        flags |= set->columns.items[index].flags;
    if (flags & HPC_VALUE_USER_ONLY)
        hpci_notes_add(
            &set->notes,
            "this user may not count in the kernel, so events count in user mode only; for both, run as root or set kernel.perf_event_paranoid to 1");
}

int hpci_columns_describe(hpc_counters *set, bool with_inputs)
{
    const struct hpci_plan *plan = set->layout->plan;
    set->columns.items =
        calloc(plan->column_count + plan->event_count + 1, sizeof *set->columns.items);
    set->columns.inputs = calloc(plan->event_count + 1, sizeof *set->columns.inputs);
    if (!set->columns.items || !set->columns.inputs)
        return hpci_fail_memory();
    for (size_t index = 0; index < plan->column_count; index++)
        set->columns.items[set->columns.count++] = describe_planned(set->layout, index);
    for (size_t e = 0; with_inputs && e < plan->event_count; e++) {
        if (!needs_own_column(plan, e))
            continue;
        set->columns.inputs[set->columns.count - plan->column_count] = e;
        set->columns.items[set->columns.count++] = describe_input(set->layout, e);
    }
    write_notes(set);
    return 0;
}

size_t hpc_counters_columns(const hpc_counters *set)
{
    return set->columns.count;
}

const struct hpc_column *hpc_counters_column(const hpc_counters *set, size_t index)
{
    return index < set->columns.count ? &set->columns.items[index] : NULL;
}

const char *hpc_counters_note(const hpc_counters *set, size_t index)
{
    return hpci_notes_get(&set->notes, index);
}

const struct hpc_part *hpc_counters_part(const hpc_counters *set, size_t index)
{
    return index < set->parts.count ? &set->parts.items[index]->described : NULL;
}
