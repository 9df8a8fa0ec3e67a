/* The CPU time that the kernel charges to a target, to check the samples against. */
#ifndef SHIKARI_RECORD_CPU_TIME_H
#define SHIKARI_RECORD_CPU_TIME_H

#include <hpc/target.h>
#include <stdbool.h>

struct cpu_reading {
    uint64_t user, system; /* ns */
};

struct cpu_time {
    const hpc_target *target;
    const int *ids; /* of its processes or threads; none for CPUs and cgroups */
    size_t count;
    struct cpu_reading *last; /* for each of them */
    struct cpu_reading total; /* since the init */
};

void cpu_time_init(struct cpu_time *time, const hpc_target *target);
void cpu_time_free(struct cpu_time *time);

/* Adds what was used since the last update to the total. */
void cpu_time_update(struct cpu_time *time);

#endif
