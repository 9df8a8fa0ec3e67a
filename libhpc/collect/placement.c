#include "collect/placement.h"

#include "base/clock.h"
#include "base/procfs.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Looking at a thread takes microseconds of the time between two deadlines. */
enum {
    MAX_THREADS_SEEN = 4
};

/* The first version of the kernel's struct sched_attr, which older C libraries do not declare. */
struct scheduling {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime, deadline, period;
};

/* From Linux 6.12, a thread that asks for short turns gets them sooner. It needs no privilege. */
static void ask_for_short_turns(void)
{
    struct scheduling now = {0};
    if (syscall(SYS_sched_getattr, 0, &now, sizeof now, 0) != 0 || now.policy != SCHED_OTHER)
        return;
    now.runtime = 100 * HPCI_MICROSECOND;
    syscall(SYS_sched_setattr, 0, &now, 0);
}

void hpci_placement_begin(struct hpci_placement *placement)
{
    /* By default the kernel may wake a thread 50 us late. */
    prctl(PR_SET_TIMERSLACK, 1UL);
    ask_for_short_turns();
    if (sched_getaffinity(0, sizeof placement->allowed, &placement->allowed) != 0)
        CPU_ZERO(&placement->allowed);
    placement->chosen = placement->allowed;
}

static void avoid(cpu_set_t *free_cpus, int cpu)
{
    if (cpu >= 0 && cpu < CPU_SETSIZE)
        CPU_CLR(cpu, free_cpus);
}

static void avoid_threads(cpu_set_t *free_cpus, const hpc_counters *set)
{
    int own_tid = (int)syscall(SYS_gettid), last_tid = 0, seen = 0;
    HPCI_EACH(each, &set->places) {
        const struct hpci_task *task = &(*each)->task;
        struct hpci_task_stat stat;
        if (!task->tid || task->tid == own_tid || task->tid == last_tid || (*each)->ended)
            continue;
        if (seen++ == MAX_THREADS_SEEN)
            return;
        last_tid = task->tid;
        if (hpci_proc_stat(task->pid, task->tid, &stat) == 0 && stat.state == 'R')
            avoid(free_cpus, stat.cpu);
    }
}

/* For threads that it does not look at, the scheduler's liking for idle CPUs has to do. */
void hpci_placement_update(struct hpci_placement *placement, const hpc_counters *set)
{
    cpu_set_t free_cpus = placement->allowed;
    const int *cpus;
    if (CPU_COUNT(&placement->allowed) < 2)
        return;
    for (size_t i = hpci_counts_cpus(set) ? hpci_target_cpus(set->target, &cpus) : 0; i > 0; i--)
        avoid(&free_cpus, cpus[i - 1]);
    avoid_threads(&free_cpus, set);
    if (CPU_COUNT(&free_cpus) == 0)
        free_cpus = placement->allowed;
    if (!CPU_EQUAL(&free_cpus, &placement->chosen) &&
        sched_setaffinity(0, sizeof free_cpus, &free_cpus) == 0)
        placement->chosen = free_cpus;
}
