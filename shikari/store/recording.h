/* A recording in memory: stacks with weights, and what is known about how they were taken.
 * Time, waits, allocations, file access and calls all have this one shape. */
#ifndef SHIKARI_STORE_RECORDING_H
#define SHIKARI_STORE_RECORDING_H

#include "base/array.h"
#include "shikari/store/catalog.h"

enum {
    RECORDING_MAX_WEIGHTS = 64,
    RECORDING_MAX_DETAILS = 8,
    RECORDING_MAX_SERIES = 256,
    RECORDING_MAX_NOTES = 1024,
    RECORDING_MAX_ORIGINS = 1 << 20,
    RECORDING_MAX_ENTRIES = 1 << 30, /* samples, stacks, and each of the other tables */
    WEIGHT_SAMPLES = 0,              /* the weight "samples", which every recording has */
};

/* Two values of a weight's period, which is the number of events that one sample stands for. */
enum {
    PERIOD_VARIES = 0, /* sampled, but not at one known period */
    PERIOD_EXACT = 1,  /* every event is there */
};

#define SAMPLE_NO_CPU UINT32_MAX
#define NO_THREAD UINT32_MAX

/* A weight, or a series over time. Views know the units "ns" and "bytes"; "" is a plain count. */
struct quantity {
    uint32_t name; /* text */
    uint32_t unit; /* text */
};

struct sample {
    uint64_t time; /* ns since the recording began; for a wait or a call, its end */
    uint32_t stack;
    uint32_t thread;
    uint32_t cpu;          /* or SAMPLE_NO_CPU */
    uint32_t label;        /* text: from the remote hook, or empty */
    uint64_t data_address; /* what it accessed, or 0; store/accesses.h has the rest */
    uint32_t region;       /* text: the thread's open regions, as in "solve/multiply", or empty */
};

/* What a recording says about itself. The file holds each under a name, so more can be added. */
enum fact {
    FACT_HOST,
    FACT_RANK,      /* MPI or Slurm rank, in decimal */
    FACT_COMMAND,   /* the command line, or a few words on the target: "all CPUs" */
    FACT_EVENT,     /* "cycles", "cpu-clock", or the preset where there is no event */
    FACT_RATE,      /* "1000 Hz", "every 10" */
    FACT_PRECISION, /* "exact", "PEBS", "IBS"; empty where samples may skid */
    FACT_KERNEL,    /* the kernel's release */
    FACT_EXACT,     /* a weight whose samples are all there, though others are taken at the rate */
    FACT_FORMULAS,  /* NAME=FORMULA items over the weights, which reports show by default */
    FACT_PROCESSOR, /* hpc_machine.id or "simulated": whose shortcuts the weights' names follow */
    FACT_MODEL,     /* the simulated processor, as --model takes it; empty unless simulated */
    FACT_COUNT
};

/* Running totals; 0 means none, or not known. store/caveats.h turns them into warnings. */
enum figure {
    FIGURE_STARTED,       /* seconds since 1970 */
    FIGURE_DURATION,      /* ns from start to end */
    FIGURE_PAUSED,        /* ns of that in which measuring was off */
    FIGURE_LOST,          /* samples that were dropped */
    FIGURE_THROTTLED,     /* times that the kernel throttled the event */
    FIGURE_USER_TIME,     /* ns that the target ran in user mode while it was measured */
    FIGURE_SYSTEM_TIME,   /* the same in the kernel */
    FIGURE_SAMPLED_TIME,  /* ns of CPU time that the samples stand for, where they stand for time */
    FIGURE_KERNEL_HIDDEN, /* 1 if sampling kernel mode was not permitted */
    FIGURE_SKIPPED,       /* samples that the kernel or the CPU dropped though there was room */
    FIGURE_COUNT
};

extern const char *const fact_names[FACT_COUNT];
extern const char *const figure_names[FIGURE_COUNT];

/* One run of the recorder. A merged recording has several. */
struct origin {
    uint32_t facts[FACT_COUNT]; /* text */
    uint64_t figures[FIGURE_COUNT];
};

struct mark {
    uint64_t time;
    uint32_t origin;
    uint32_t name;   /* text */
    uint32_t thread; /* that made it, or NO_THREAD */
};

enum span_kind {
    /* A thread's states, which do not overlap. Where it has none, nothing is known. */
    SPAN_RUNNING,
    SPAN_BLOCKED, /* from leaving the CPU to wait until it has one again */
    SPAN_PREEMPTED,
    SPAN_MIXED, /* it changed state too often for each change to be kept */

    SPAN_REGION, /* a thread's regions nest */
    SPAN_LABEL,  /* of the remote hook, for a whole origin */
    SPAN_KIND_COUNT
};

extern const char *const span_kind_names[SPAN_KIND_COUNT];

/* A stretch of the timeline, with its start and without its end. */
struct time_span {
    uint64_t from, to;
    enum span_kind kind;
    uint32_t origin;
    uint32_t thread; /* NO_THREAD for a label */
    uint32_t name;   /* text: a label, or a region's own name; empty for a state */
    uint32_t depth;  /* of a region: how many are open around it */
};

struct point {
    uint64_t time;
    uint64_t value;
    uint32_t origin;
    uint32_t series;
};

/* From the next moment on, the heap holds this much of the blocks that are like the sample's. */
struct holding {
    uint64_t sample; /* counted from the first of the file */
    uint64_t bytes, blocks;
};

/* A time at which an origin's heap is known. */
struct moment {
    uint64_t time;
    uint64_t holdings; /* how many came before it in the file */
    uint32_t origin;
};

struct recording {
    struct catalog catalog;

    struct quantity weights[RECORDING_MAX_WEIGHTS];
    uint32_t weight_count;
    uint32_t default_weight;
    uint64_t periods[RECORDING_MAX_WEIGHTS]; /* read them with recording_period */
    uint64_t has_period;                     /* a bit for each weight whose period has been set */
    uint32_t details[RECORDING_MAX_DETAILS]; /* text: the name of each, such as "path" */
    uint32_t detail_count;

    HPCI_ARRAY32(struct sample) samples; /* in the file's order, which need not be that of time */
    HPCI_ARRAY(uint64_t) sample_weights; /* a row for each sample */
    HPCI_ARRAY(uint32_t) sample_details; /* a row for each sample */
    uint64_t cleared_samples;            /* how many came before those in `samples` */
    bool has_data_addresses;             /* whether any sample has had one */
    bool has_regions;                    /* likewise */

    HPCI_ARRAY32(struct origin) origins; /* at least one */
    HPCI_ARRAY32(struct mark) marks;
    HPCI_ARRAY32(struct time_span) spans; /* in any order; see analyze/thread_timelines.h */
    HPCI_ARRAY32(struct quantity) series;
    HPCI_ARRAY32(struct point) points;
    HPCI_ARRAY32(uint32_t) notes; /* text: sentences that every report repeats */

    HPCI_ARRAY32(struct holding) holdings; /* a later one replaces an earlier one of its sample */
    uint64_t cleared_holdings;             /* how many came before those in `holdings` */
    HPCI_ARRAY32(struct moment) moments;

    char damage[160]; /* empty if the whole file was read; otherwise what was wrong with it */
};

void recording_init(struct recording *recording);
void recording_free(struct recording *recording);

/* Adds a sample with weight_count weights and detail_count details (NULL for none). */
void recording_add_sample(struct recording *recording, const struct sample *sample,
                          const uint64_t *weights, const uint32_t *details);
void recording_clear_samples(struct recording *recording);

/* These counts include what a writer has flushed. */
static inline uint64_t recording_all_samples(const struct recording *recording)
{
    return recording->cleared_samples + recording->samples.count;
}

static inline uint64_t recording_all_holdings(const struct recording *recording)
{
    return recording->cleared_holdings + recording->holdings.count;
}

/* These return the index of the entry with that name, adding it if need be. Past the limit they
 * return the limit. Weights and details can be added only while there is no sample. */
uint32_t recording_add_weight(struct recording *recording, const char *name, const char *unit);
uint32_t recording_add_detail(struct recording *recording, const char *name);
uint32_t recording_add_series(struct recording *recording, const char *name, const char *unit);

/* The index of a name, in any letter case, or else the count. */
uint32_t recording_find_weight(const struct recording *recording, const char *name);
uint32_t recording_find_detail(const struct recording *recording, const char *name);

/* Repeats, and notes past the limit, are dropped. */
void recording_add_note(struct recording *recording, const char *text);

/* The sum of a weight over all samples. */
uint64_t recording_total(const struct recording *recording, uint32_t weight);

/* A fact of the first origin, or "". */
const char *recording_fact(const struct recording *recording, enum fact fact);

/* How many weights, from 1 on, are events that were sampled side by side. FACT_EVENT then lists
 * their names, with commas between. It is at most 1 for any other recording. */
uint32_t recording_event_count(const struct recording *recording);

static inline bool recording_is_simulated(const struct recording *recording)
{
    return *recording_fact(recording, FACT_MODEL);
}

/* Whether every event was recorded, and not a sample of them at some rate. */
bool recording_is_exact(const struct recording *recording);

/* A weight whose period was never set is exact if FACT_EXACT names it, and otherwise has the period
 * of "samples". */
void recording_set_period(struct recording *recording, uint32_t weight, uint64_t period);
uint64_t recording_period(const struct recording *recording, uint32_t weight);

/* The weight that FACT_EXACT names, or else the count. */
uint32_t recording_exact_weight(const struct recording *recording);

/* A figure over all origins: the earliest start, the longest duration and pause, and the sum of the
 * others. */
uint64_t recording_figure(const struct recording *recording, enum figure figure);

static inline const char *recording_weight_name(const struct recording *recording, uint32_t weight)
{
    return catalog_text(&recording->catalog, recording->weights[weight].name);
}

static inline const char *recording_weight_unit(const struct recording *recording, uint32_t weight)
{
    return catalog_text(&recording->catalog, recording->weights[weight].unit);
}

static inline uint64_t recording_weight(const struct recording *recording, uint32_t sample,
                                        uint32_t weight)
{
    return recording->sample_weights.items[(size_t)sample * recording->weight_count + weight];
}

/* The text of one of a sample's details. */
static inline uint32_t recording_detail(const struct recording *recording, uint32_t sample,
                                        uint32_t detail)
{
    return recording->sample_details.items[(size_t)sample * recording->detail_count + detail];
}

#endif
