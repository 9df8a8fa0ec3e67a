#include "shikari/record/cpu_time.h"

#include "base/procfs.h"
#include "cli/exit.h"

#include <stdlib.h>

static bool is_threads(const struct cpu_time *time)
{
    return hpc_target_kind(time->target) == HPC_TARGET_THREADS;
}

static bool read_one(const struct cpu_time *time, int id, struct cpu_reading *reading)
{
    struct hpci_task_stat stat;

    if (hpci_proc_stat(id, is_threads(time) ? id : 0, &stat) < 0)
        return false;
    *reading = (struct cpu_reading){stat.user_ns, stat.system_ns};
    if (!is_threads(time)) {
        reading->user += stat.child_user_ns;
        reading->system += stat.child_system_ns;
    }
    return true;
}

void cpu_time_update(struct cpu_time *time)
{
    for (size_t i = 0; i < time->count; i++) {
        struct cpu_reading now, *last = &time->last[i];

        if (!read_one(time, time->ids[i], &now) || now.user < last->user ||
            now.system < last->system)
            continue;
        time->total.user += now.user - last->user;
        time->total.system += now.system - last->system;
        *last = now;
    }
}

void cpu_time_init(struct cpu_time *time, const hpc_target *target)
{
    *time = (struct cpu_time){.target = target};
    time->count = is_threads(time) ? hpc_target_threads(target, &time->ids)
                                   : hpc_target_processes(target, &time->ids);
    time->last = must(calloc(time->count + 1, sizeof *time->last));
    cpu_time_update(time);
    time->total = (struct cpu_reading){0};
}

void cpu_time_free(struct cpu_time *time)
{
    free(time->last);
}
