/* The machine: processor, caches, topology, PMUs, and what this user may measure.
 *
 * A description is a snapshot. Lists are arrays of pointers, so that their items can gain fields.
 * No text is NULL. A number that the machine does not tell is 0, unless its comment says -1. */
#ifndef HPC_MACHINE_H
#define HPC_MACHINE_H

#include <hpc/common.h>

/* An online CPU. */
struct hpc_cpu {
    int id;
    int core; /* shared by the hardware threads of one core; unique in the machine */
    int socket;
    int node; /* NUMA node, or -1 */
    uint64_t max_hz;
};

/* All the caches of one level, type and size. */
struct hpc_cache {
    int level;
    const char *type; /* "data", "instruction" or "unified" */
    uint64_t bytes;   /* of each */
    int line_bytes;
    int ways;
    int instances;
};

/* What a PMU counts. */
enum hpc_pmu_kind {
    HPC_PMU_CORE,
    HPC_PMU_MEMORY, /* a memory controller or one of its channels */
    HPC_PMU_POWER,
    HPC_PMU_UNCORE, /* any other that counts for the whole machine */
    HPC_PMU_SOFTWARE,
    HPC_PMU_OTHER,
};

/* A performance-monitoring unit: a source of events. */
struct hpc_pmu {
    const char *name; /* as in name/event/ */
    const char *cpus; /* a list such as "0-15": those of its core type, or those that read it */
    uint32_t kind;    /* enum hpc_pmu_kind */
    int counters;     /* of a core PMU: how many general events it counts at once */
    int fixed_counters;
};

/* A number that formulas know by name. */
struct hpc_constant {
    const char *name;
    double value;
};

/* The whole description. */
struct hpc_machine {
    const char *model; /* "Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz" */
    const char *id;    /* as shortcut files test it: "intel-6-55-4", "arm-41-d0c-r3p1" */
    const char *architecture;
    const char *kernel;
    int is_virtual;
    int socket_count;
    int core_count;
    int node_count;
    uint64_t base_hz;
    uint64_t max_hz;
    uint64_t memory_bytes;
    const struct hpc_cpu *const *cpus;
    size_t cpu_count;
    const struct hpc_cache *const *caches;
    size_t cache_count;
    const struct hpc_pmu *const *pmus;
    size_t pmu_count;
    const struct hpc_constant *const *constants;
    size_t constant_count;
};

/* Describes the machine. It may open counters for a moment to learn how many there are. The result
 * never changes, so it can be shared. Any thread or forked child may call it. */
HPC_API const struct hpc_machine *hpc_machine_describe(void);

/* Frees a description. NULL is ignored. No other thread may still be using it; a forked child frees
 * only its own copy. */
HPC_API void hpc_machine_free(const struct hpc_machine *machine);

/* What a user may be able to measure. */
enum hpc_ability {
    HPC_CAN_COUNT,         /* software events of one's own programs, in user mode */
    HPC_CAN_COUNT_CPU,     /* the CPU's hardware counters */
    HPC_CAN_COUNT_KERNEL,  /* kernel mode too */
    HPC_CAN_COUNT_MACHINE, /* whole CPUs and cgroups */
    HPC_CAN_COUNT_OTHERS,  /* other users' processes */
    HPC_CAN_TRACE,         /* tracepoints */
    HPC_CAN_NAME_KERNEL,   /* see the addresses of kernel symbols */
    HPC_CAN_SIMULATE,      /* simulated counters */
};

/* Tries it for real. Returns 0 if the caller can, and otherwise a negative errno, with the cause
 * and the smallest change that would help in hpc_last_error(). Any thread or forked child may call
 * it. */
HPC_API int hpc_machine_check(enum hpc_ability ability);

#endif
