/* Work whose counts are known: a loop, and memory that is sized for the machine's caches. */
#ifndef MONSTER_SELFTEST_WORKLOADS_H
#define MONSTER_SELFTEST_WORKLOADS_H

#include <hpc/machine.h>
#include <stdbool.h>

enum workload_id {
    INTEGERS,
    BRANCHES,
    SCALARS, /* these five are in the order of enum float_form */
    DOUBLES,
    SINGLES,
    FUSED,
    WIDEST,
    IN_L1,
    IN_L2,
    IN_LLC,
    IN_MEMORY,
    FEW_PAGES,
    MANY_PAGES,
    READING,
    UPDATING,
    NEW_PAGES,
    WORKLOAD_COUNT
};

struct workload {
    enum workload_id id;
    const char *name;
    const char *obstacle; /* why it cannot run here, or NULL */
    uint64_t steps;       /* in one run */
    /* How much a step gives of what the workload is for: floating-point operations, bytes, or
     * misses in the level before the one that holds its memory. */
    double yield;
    char *memory;
    uint64_t count, stride; /* of the lines or pages in it */
};

/* The model that the workloads are sized for under simulation. */
#define WORKLOADS_MODEL "l1i=32k/8,l1=32k/8,l2=1M/16,llc=8M/16"

/* Fills WORKLOAD_COUNT of them. `model` is the simulator's, or NULL for the real processor. */
void workloads_plan(struct workload *all, const struct hpc_machine *machine, const char *model);
void workloads_free(struct workload *all);

/* Gives one its memory, unless it has it. Returns false if there is an obstacle. */
bool workload_prepare(struct workload *all, enum workload_id id);
void workload_run(const struct workload *workload);

#endif
