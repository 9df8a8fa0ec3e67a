#include "shikari/record/priority.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    RAISED_NICENESS = -10,
    URGENT_NICENESS = -20,
};

/* The kernel's struct sched_attr, which glibc declares only from 2.41 on. */
struct scheduling {
    uint32_t size, policy;
    uint64_t flags;
    int32_t niceness;
    uint32_t priority;
    uint64_t runtime, deadline, period;
};

static bool is_ordinary(void)
{
    return sched_getscheduler(0) == SCHED_OTHER && getpriority(PRIO_PROCESS, 0) <= 0;
}

void priority_raise(void)
{
    if (getpriority(PRIO_PROCESS, 0) == 0)
        setpriority(PRIO_PROCESS, 0, RAISED_NICENESS);
}

bool priority_is_raised(void)
{
    return getpriority(PRIO_PROCESS, 0) < 0;
}

void priority_shorten_slice(uint64_t slice_ns)
{
    const struct scheduling scheduling = {.size = sizeof scheduling,
                                          .policy = SCHED_OTHER,
                                          .niceness = getpriority(PRIO_PROCESS, 0),
                                          .runtime = slice_ns};

    if (is_ordinary())
        syscall(SYS_sched_setattr, 0, &scheduling, 0);
}

bool priority_make_urgent(void)
{
    struct rlimit longest_run;

    if (!is_ordinary())
        return false;
    setpriority(PRIO_PROCESS, (id_t)getpid(), URGENT_NICENESS);
    /* The kernel kills a process whose real-time thread runs past this limit. */
    if (getrlimit(RLIMIT_RTTIME, &longest_run) < 0 || longest_run.rlim_cur != RLIM_INFINITY)
        return false;
    return sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 1}) == 0;
}
