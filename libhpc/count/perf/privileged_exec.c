#include "count/perf/privileged_exec.h"

#include "base/procfs.h"
#include "kernel/usage.h"

#include <unistd.h>

#define SHORTEST_PROGRAM_NS (200 * HPCI_MICROSECOND)
#define ACCOUNT_ERROR_NS (20 * HPCI_MILLISECOND)

static bool has_task_groups(const hpc_counters *set)
{
    HPCI_EACH(group, &set->perf.groups)
        if (group->present && group->group_plan->pmu->kind != HPCI_PMU_UNCORE)
            return true;
    return false;
}

void hpci_privileged_exec_check_command(hpc_counters *set)
{
    if (hpci_time_seen_by_events(set) > SHORTEST_PROGRAM_NS ||
        !(has_task_groups(set) || set->accounts.switch_log) ||
        !hpci_proc_gained_privilege(hpc_target_pid(set->scope.target)))
        return;
    HPCI_EACH(group, &set->perf.groups)
        group->present &= group->group_plan->pmu->kind == HPCI_PMU_UNCORE;
    HPCI_EACH(place, &set->places)
        (*place)->accounts.fields &= ~HPCI_USAGE_SCHEDULING;
    set->evaluation.plain_count = set->evaluation.direct_count = 0;
    hpci_notes_add(
        &set->notes,
        "the kernel stops counting at the exec of %s, which is set-uid, set-gid or has capabilities; launch it as its owner, or attach to it as root",
        hpc_target_name(set->scope.target));
}

/* Root's command may have changed its IDs without an exec. */
static bool command_gained_privilege(const hpc_counters *set)
{
    return geteuid() != 0 && hpci_proc_gained_privilege(hpc_target_pid(set->scope.target));
}

/* The accounts of an ended command include all that it waited for. The margin is wide, because
 * they may charge to user mode the part of each exit that comes after the events have gone. */
static bool ran_unseen(const hpc_counters *set)
{
    const struct hpc_exit *ended = hpc_target_exit(set->scope.target);
    return ended && ended->user_ns > 2 * hpci_time_seen_by_events(set) + ACCOUNT_ERROR_NS;
}

void hpci_privileged_exec_check_later(hpc_counters *set)
{
    if (!has_task_groups(set) || !(command_gained_privilege(set) || ran_unseen(set)))
        return;
    set->uncertain = true;
    hpci_notes_add(
        &set->notes,
        "the counts leave out part of %s, because the kernel stops counting in a program that is set-uid, set-gid or unreadable, or has capabilities; launch it as that program's owner, or count whole CPUs",
        hpc_target_name(set->scope.target));
}
