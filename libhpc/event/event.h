/* One event as the user spelt it, resolved to what the kernel must be asked for. */
#ifndef HPCI_EVENT_EVENT_H
#define HPCI_EVENT_EVENT_H

#include "machine/host.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* Counters that the operating system keeps, read without perf_event_open. */
enum hpci_os_counter {
    HPCI_OS_NONE,
    HPCI_OS_USER_TIME,       /* user-time, ns */
    HPCI_OS_SYSTEM_TIME,     /* system-time, ns */
    HPCI_OS_RESIDENT_MEMORY, /* resident-memory, bytes, a level */
    HPCI_OS_PRIVATE_MEMORY,  /* private-memory, bytes, a level */
    HPCI_OS_BYTES_READ,      /* bytes-read */
    HPCI_OS_BYTES_WRITTEN,   /* bytes-written */
    HPCI_OS_PAGE_INS,        /* page-ins */
    HPCI_OS_PAGE_OUTS,       /* page-outs */
    HPCI_OS_PEAK_MEMORY,     /* peak-memory, bytes, a level */
};

/* Whether samples can name the very instruction. The kernel cannot be asked, because it accepts
 * precise_ip for events that then give no samples. */
enum hpci_precision {
    HPCI_PRECISION_UNKNOWN,  /* nothing says that they can */
    HPCI_PRECISION_OPTIONAL, /* precision=optional */
    HPCI_PRECISION_REQUIRED, /* precision=required: it can be sampled only with precise_ip */
};

/* In a mask of counters, general counter N is bit N, and fixed counter N is this bit plus N. */
enum {
    HPCI_FIRST_FIXED_COUNTER = 32
};

/* One perf_event_attr to open. An event's value is the sum of scale x count over its parts. */
struct hpci_encoding {
    /* size, type, config*, bp_*, exclude_*, precise_ip and pinned; sample_period or sample_freq
     * if a period= or freq= term gave one. All else is zero. */
    struct perf_event_attr attr;
    char pmu[HPCI_PMU_NAME_SIZE]; /* "cpu_atom", "uncore_imc_3", "software" */
    enum hpci_pmu_kind kind;
    uint32_t pmu_type;        /* hardware parts may share a kernel group only if this is equal */
    struct hpci_cpulist cpus; /* uncore: its cpumask; one of several core types: its CPUs;
                                 otherwise empty, for any CPU */
    int core_type;            /* 0, 1, ... on a machine with several core PMUs; otherwise -1 */
    double scale;             /* from a count to the event's unit */
    uint64_t user_read_bit;   /* arm64: set this in config1 to ask for user-space reads; or 0 */
    bool no_exclude;          /* the PMU refuses exclude_*: never fall back to user mode */
    bool needs_slots;         /* a top-down metric: only under the `slots` leader; no rdpmc */
    uint64_t counters;        /* counters=MASK: those that can count it; 0 if any general one can */
    enum hpci_precision precision;
};

struct hpci_event {
    char *name;              /* as spelt, or its name= term */
    char unit[16];           /* "" for a count, "ns", "B", "J", or what sysfs says */
    enum hpci_os_counter os; /* if not HPCI_OS_NONE there are no parts */
    uint32_t simulated; /* the simulator's counts that it adds up; if not 0 there are no parts */
    struct hpci_encoding *encodings;
    size_t encoding_count;
    char *absent; /* in a plan that allows it: why this machine lacks the event; no parts */
    char
        *tracepoint; /* its folder under tracefs's events/, such as "sched/sched_switch"; or NULL */

    bool level;        /* a reading such as memory in use: never subtracted or summed over time */
    bool named;        /* has a name= term */
    bool mode_given;   /* :u, :k or :h was spelt: no fall back, and no user-only flag */
    bool kernel_only;  /* fires only in the kernel, so that user mode would read a false 0 */
    bool machine_wide; /* its parts are uncore. One that gives ENOENT or EINVAL while a sibling
                          opens is a box with no device behind it: skip it */
    bool hybrid;       /* a part per core type. For a task, add counts and running times, and
                          scale the sum only by enabled / (sum of running) */
    bool some_cores;   /* hybrid, but a core type has no part: never scale a task's count */
    bool most_precise; /* :P, the highest precise_ip that opens */
};

/* Resolves one event, as for sampling. An unknown name fails with -EINVAL and the nearest names;
 * an event that this machine lacks, with -ENOENT. Nothing is opened. */
int hpci_event_resolve(struct hpci_event *event, const char *spelling);
void hpci_event_free(struct hpci_event *event);

#endif
