/* The inside of a counter set.
 *
 * A place is where events are opened: a thread, a CPU, a thread on a CPU, or one CPU of
 * an uncore PMU. Each place has a group for each of the layout's group plans, and a stretch of the
 * set's words, into which the groups are read as the kernel lays them out. Counters run from the
 * open on; a span is the difference between two readings. */
#ifndef HPCI_COUNT_SET_H
#define HPCI_COUNT_SET_H

#include "base/map.h"
#include "count/layout.h"
#include "count/notes.h"
#include "kernel/fork_guard.h"
#include "kernel/ring.h"
#include "kernel/span_clock.h"
#include "kernel/usage.h"
#include "kernel/user_read.h"
#include "target/target.h"

#include <hpc/counters.h>

#define HPCI_NO_PART SIZE_MAX

/* The set's first word is the clock. */
enum {
    HPCI_CLOCK_WORD = 0
};

/* A group's words. */
enum {
    HPCI_GROUP_MEMBERS,
    HPCI_GROUP_ENABLED,
    HPCI_GROUP_RUNNING,
    HPCI_GROUP_COUNTS
};

/* A place's usage words: one for each field, then these. A level is kept plus 1; 0 is unknown. */
enum {
    HPCI_USAGE_RECORDS = HPCI_USAGE_FIELDS,
    HPCI_USAGE_RECORDS_SEEN,
    HPCI_USAGE_WORDS
};

struct hpci_place_group {
    int fd;        /* the leader's, or negative while it is closed */
    uint32_t size; /* of its words, in bytes */
    size_t word;
    struct perf_event_mmap_page **pages; /* one a member if it can be read in user space */
    int *fds;
    struct hpci_group_plan *group_plan;
    bool present; /* its words count, though they may have stopped growing */
};

/* Threads that start later are counted by inheritance, which cannot tell them apart. So a set split
 * by thread counts twice: each thread by itself from when it is found, and all together. */
enum hpci_place_role {
    HPCI_PLAIN,
    HPCI_THREAD, /* one thread by itself */
    HPCI_WHOLE,  /* threads together, only to work out the rest */
    HPCI_REST,   /* what the whole has beyond the threads */
};

enum hpci_usage_source {
    HPCI_OF_THREAD,
    HPCI_OF_CPU,
    HPCI_OF_TARGET,
    HPCI_OF_NOTHING
};

struct hpci_place {
    struct hpci_task task; /* tid 0: no task */
    int cpu;               /* or -1 */
    enum hpci_place_role role;
    struct hpci_group_plan *uncore; /* if set, the place's only group plan */
    bool bare;                      /* opens no event */
    enum hpci_usage_source usage_source;
    uint32_t usage_fields;
    size_t part;

    struct hpci_place *next_in_part;
    size_t first_group, group_count;
    size_t first_word, usage_word, end_word;
    int *log_fds;          /* its events in the switch log */
    struct hpci_ring ring; /* of samples, where an event ends rows */
    uint64_t row_began;    /* there: when its present row began */
    uint64_t seen;         /* the last search for threads that found it */
    bool fresh;            /* all that its thread has ever done falls in the present span */
    bool ended;
    bool tried; /* to open a followed thread's events */
    uint64_t offline_at;
    bool stale; /* its CPU has been offline, which kills its events */
};

struct hpci_set_part {
    struct hpc_part described;
    char name[96];
    bool named;           /* after its task */
    char before_exec[16]; /* the launcher's name, while a command's task may still bear it */
    struct hpci_place *places;
    size_t live_places;
    uint64_t searches;     /* that have found its threads */
    uint64_t ended_at_lap; /* the lap that was under way when its last place ended */
};

/* The open that failed last. */
struct hpci_refusal {
    struct hpci_group_plan *group_plan; /* NULL if it was no group plan's */
    size_t event;                       /* or HPCI_NO_EVENT */
    bool grouped;
    int error;
};

/* What one input comes to over the places that are being added up. */
struct hpci_tally {
    double value;
    uint64_t raw;
    uint64_t enabled, running;
    uint64_t enabled_where_it_ran;
    bool present, estimated;
    /* The core types of the place at hand. */
    struct {
        uint64_t raw, enabled, running;
        double scale;
        bool used;
    } pool;
};

struct hpc_counters {
    struct hpci_fork_guard guard;
    bool running;
    bool released;
    bool own;    /* counts the thread that opened it */
    bool quick;  /* and is read straight into the words, having no samples to keep up with */
    bool simple; /* each input is one member of one group */
    bool direct; /* and each column is the input of the same number */
    bool needs_seconds;
    bool tared;
    bool clone;
    const void *thread;           /* that opened it */
    struct hpci_span_clock clock; /* of a quick set; all others use CLOCK_MONOTONIC */

    /* Arrays of `word_count`. */
    uint64_t *begin; /* the reading that began the present lap */
    uint64_t *now;   /* the latest reading */
    uint64_t *lap;   /* the last lap's growth */
    uint64_t *sum;   /* all laps since the set was cleared */
    size_t word_count, word_capacity;
    uint64_t *reported; /* by threads as they ended */
    uint64_t *scratch;
    uint64_t laps, spans;
    uint64_t usual_reading_ns;
    uint64_t *tare; /* an empty span, then room for the sum less the tares; or NULL */

    HPCI_ARRAY(struct hpci_place_group) groups;
    HPCI_ARRAY(struct hpci_place *) places;
    HPCI_ARRAY(struct hpci_set_part *) parts;
    struct hpci_layout *layout; /* a clone shares its model's, and its columns */
    struct hpc_column *columns;
    size_t column_count;
    size_t *column_inputs; /* the input behind each column past the plan's */
    struct hpci_tally *tallies;
    struct hpc_value *inputs;

    const hpc_target *target;
    enum hpc_split split;
    uint64_t period; /* of the layout's sampled event */
    bool inherits;
    bool follows;     /* it looks out for new threads */
    bool hears_exits; /* and has its whole places on each CPU, for their reports */
    bool uncertain;   /* the attach may have missed threads */
    struct hpci_refusal refusal;
    struct hpci_cpulist online;

    struct hpci_family *family;
    struct hpci_system_usage *system;
    struct hpci_switch_log *switch_log;
    struct hpci_exits *exits;
    struct hpci_map threads, processes; /* tid to its place, pid to its part: those now alive */
    uint64_t searches;
    struct hpci_place *rest;
    uint64_t online_hash;  /* of the list of online CPUs, when it was last looked at */
    bool awaits_proof;     /* that a command's events have survived its exec */
    bool counts_from_exec; /* a command's events have been enabled all the while */

    struct hpci_notes notes;
};

static inline struct hpci_place_group *hpci_place_groups(const hpc_counters *set,
                                                         const struct hpci_place *place)
{
    return set->groups.items + place->first_group;
}

static inline size_t hpci_group_members(const struct hpci_place_group *group)
{
    return group->size / sizeof(uint64_t) - HPCI_GROUP_COUNTS;
}

static inline bool hpci_on_opening_thread(const hpc_counters *set)
{
    return set->thread == hpci_thread_identity();
}

static inline bool hpci_splits_tasks(const hpc_counters *set)
{
    return set->split == HPC_SPLIT_THREAD || set->split == HPC_SPLIT_PROCESS;
}

static inline bool hpci_splits_cpus(const hpc_counters *set)
{
    return set->split == HPC_SPLIT_CPU || set->split == HPC_SPLIT_SOCKET;
}

static inline bool hpci_target_is(const hpc_counters *set, enum hpc_target_kind kind)
{
    return set->target && hpc_target_kind(set->target) == kind;
}

static inline bool hpci_counts_cpus(const hpc_counters *set)
{
    return hpci_target_is(set, HPC_TARGET_CPUS) || hpci_target_is(set, HPC_TARGET_CGROUP);
}

static inline bool hpci_awaits_exec(const hpc_counters *set)
{
    return hpci_target_is(set, HPC_TARGET_COMMAND) && hpci_target_held(set->target);
}

/* Counts only grow. A reading that is behind an earlier one, as while a child exits, is ignored. */
static inline void hpci_raise_word(uint64_t *word, uint64_t reading)
{
    if (reading > *word)
        *word = reading;
}

#endif
