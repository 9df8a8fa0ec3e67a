/* Whether a target covers a process. */
#include "base/procfs.h"
#include "target/private.h"
#include "target/process.h"
#include "target/target.h"

#include <sched.h>

static bool is_root(const hpc_target *target, int pid)
{
    for (size_t i = 0; i < target->pid_count; i++)
        if (target->pids[i] == pid)
            return true;
    return false;
}

/* Events are inherited at fork, so children older than the target are not measured. */
static bool descends_from_root(const hpc_target *target, int pid)
{
    struct hpci_task_stat process;
    for (int step = 0; step < HPCI_MAX_ANCESTORS && hpci_proc_stat(pid, pid, &process) == 0;
         step++) {
        if (process.started < target->opened)
            return false;
        if (is_root(target, process.parent))
            return true;
        pid = process.parent;
    }
    return false;
}

static bool may_run_on_cpus(const hpc_target *target, int pid)
{
    if (target->all_cpus)
        return true;
    cpu_set_t allowed[HPCI_MAX_CPUS / CPU_SETSIZE];
    if (sched_getaffinity(pid, sizeof allowed, allowed) < 0)
        return false;
    for (size_t i = 0; i < target->cpus.count; i++)
        if (CPU_ISSET_S(target->cpus.items[i], sizeof allowed, allowed))
            return true;
    return false;
}

bool hpci_target_contains(const hpc_target *target, int pid)
{
    /* A peer outside our PID namespace is reported as 0: only the whole machine covers it. */
    if (pid <= 0)
        return pid == 0 && target->kind == HPC_TARGET_CPUS && target->all_cpus;
    switch (target->kind) {
    case HPC_TARGET_SELF:
    case HPC_TARGET_PROCESSES:
        return is_root(target, pid) || descends_from_root(target, pid);
    case HPC_TARGET_COMMAND:
        return is_root(target, pid) || descends_from_root(target, pid) ||
               hpci_process_launched_under(pid) == target->command.pid;
    case HPC_TARGET_THREADS:
        return is_root(target, pid);
    case HPC_TARGET_CPUS:
        return may_run_on_cpus(target, pid);
    case HPC_TARGET_CGROUP:
        return hpci_cgroup_contains(&target->cgroup, pid) && may_run_on_cpus(target, pid);
    }
    return false;
}
