#include "collect/scheduling.h"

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
struct sched_attr_v0 {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime, deadline, period;
};

/* From Linux 6.12, a thread that asks for short turns gets them sooner. It needs no privilege. */
static void ask_for_short_turns(void)
{
    struct sched_attr_v0 now = {0};
    if (syscall(SYS_sched_getattr, 0, &now, sizeof now, 0) != 0 || now.policy != SCHED_OTHER)
        return;
    now.runtime = 100 * HPCI_MICROSECOND;
    syscall(SYS_sched_setattr, 0, &now, 0);
}

void hpci_scheduling_begin(struct hpci_scheduling *scheduling)
{
    /* By default the kernel may wake a thread 50 us late. */
    prctl(PR_SET_TIMERSLACK, 1UL);
    ask_for_short_turns();
    if (sched_getaffinity(0, sizeof scheduling->allowed, &scheduling->allowed) != 0)
        CPU_ZERO(&scheduling->allowed);
    scheduling->chosen = scheduling->allowed;
}

static void avoid(cpu_set_t *free_cpus, int cpu)
{
    if (cpu >= 0 && cpu < CPU_SETSIZE)
        CPU_CLR(cpu, free_cpus);
}

static void avoid_threads(cpu_set_t *free_cpus, const hpc_counters *set)
{
    struct hpci_task tasks[MAX_THREADS_SEEN];
    struct hpci_task_stat stat;
    int own_tid = (int)syscall(SYS_gettid);
    for (size_t i = hpci_counters_tasks(set, tasks, MAX_THREADS_SEEN); i-- > 0;)
        if (tasks[i].tid != own_tid && hpci_proc_stat(tasks[i].pid, tasks[i].tid, &stat) == 0 &&
            stat.state == 'R')
            avoid(free_cpus, stat.cpu);
}

/* For threads that it does not look at, the scheduler's liking for idle CPUs has to do. */
void hpci_scheduling_update(struct hpci_scheduling *scheduling, const hpc_counters *set)
{
    cpu_set_t free_cpus = scheduling->allowed;
    const int *cpus;
    if (CPU_COUNT(&scheduling->allowed) < 2)
        return;
    for (size_t i = hpci_counters_cpus(set, &cpus); i > 0; i--)
        avoid(&free_cpus, cpus[i - 1]);
    avoid_threads(&free_cpus, set);
    if (CPU_COUNT(&free_cpus) == 0)
        free_cpus = scheduling->allowed;
    if (!CPU_EQUAL(&free_cpus, &scheduling->chosen) &&
        sched_setaffinity(0, sizeof free_cpus, &free_cpus) == 0)
        scheduling->chosen = free_cpus;
}
