/* Counting events around a piece of code, or in another process.
 *
 *     hpc_counters *counters = hpc_counters_open("cycles,instructions,cpi", NULL);
 *     hpc_counters_start(counters);
 *     hot_function();
 *     hpc_counters_stop(counters);
 *     hpc_counters_print(counters, stdout);
 *     hpc_counters_close(counters);
 *
 * Different sets are independent. A set belongs to the process that opened it: a call that is not
 * for a forked child fails there with EPERM, and nothing that a child does changes the counts. */
#ifndef HPC_COUNTERS_H
#define HPC_COUNTERS_H

#include <hpc/common.h>
#include <hpc/target.h>
#include <stdio.h>

/* A set of columns, and the counters behind them. */
typedef struct hpc_counters hpc_counters;

/* How a set counts. */
enum hpc_counters_flag {
    /* An event that cannot be counted here gives an absent column, not a failed open. A misspelt
     * name still fails. */
    HPC_COUNTERS_ALLOW_ABSENT = 1 << 0,
    /* Append a column for each event that a formula reads and that has none of its own, so that
     * formulas can be computed again later from saved values. */
    HPC_COUNTERS_WITH_INPUTS = 1 << 1,
    /* Measure an empty start-stop span at the open, and subtract it from every span. */
    HPC_COUNTERS_TARE = 1 << 2,
    /* Processor events come from the simulator, which needs no PMU, and runs the calling thread or
     * a command that is still held. HPC_SIMULATE=1 in the environment asks the same of every such
     * set, and HPC_SIMULATE=auto only where this user can open no core PMU. */
    HPC_COUNTERS_SIMULATE = 1 << 3,
};

/* How a set divides its counts into parts. */
enum hpc_split {
    HPC_SPLIT_NONE,
    HPC_SPLIT_CPU,
    HPC_SPLIT_SOCKET,
    HPC_SPLIT_CHANNEL, /* each instance of a memory controller or other uncore PMU, by socket */
    HPC_SPLIT_THREAD,
    HPC_SPLIT_PROCESS,
};

/* The options of hpc_counters_open(). */
struct hpc_counters_opts {
    size_t size;
    const hpc_target *target;  /* NULL: the calling thread. It must outlive the set */
    const char *shortcut_file; /* read in addition to the usual shortcut files */
    uint32_t flags;            /* enum hpc_counters_flag */
    uint32_t split;            /* enum hpc_split */
    /* The simulated processor: "host", "reference", or sizes and ways such as "l1=32k/8,llc=8M/16".
     * NULL: that of HPC_MODEL, or else "host". */
    const char *model;
};

/* How a column behaves over time. */
enum hpc_column_kind {
    HPC_COLUMN_COUNT,   /* adds up over time */
    HPC_COLUMN_LEVEL,   /* a state, such as memory in use, at the end of the time measured */
    HPC_COLUMN_FORMULA, /* computed from other values */
};

/* What a column holds. No string is NULL unless it says so. */
struct hpc_column {
    const char *name; /* as the user gave it */
    const char *unit; /* a base unit, such as "ns" or "B"; empty for a plain number */
    const char *description;
    const char *formula; /* as hpc_formula_compile() takes it; NULL for an event */
    const char *absent;  /* why it cannot be counted, with the cure; NULL if it can */
    uint32_t kind;       /* enum hpc_column_kind */
    uint32_t flags;      /* the enum hpc_value_flag bits that all its values carry */
    int is_input;        /* 1 if HPC_COUNTERS_WITH_INPUTS added it */
};

/* One part of a split set. The part "other", with id -1, takes what belongs to no single part. */
struct hpc_part {
    const char *name; /* "cpu3", "socket0", "socket0/uncore_imc_2", or a task's "sqlite3-4711" */
    size_t index;     /* its place among the set's parts */
    int id;           /* the number of the CPU or socket, or the thread or process ID */
    int pid;          /* a task's process; otherwise 0 */
};

/* Opens a set, stopped and at zero. `what` lists events, shortcuts and NAME=FORMULA items,
 * separated by commas, one column each; NULL picks the best default set that can be counted here. A
 * command that is held before its exec is counted from the exec. The call may raise the soft
 * descriptor limit. Any thread or forked child may call it. */
HPC_API hpc_counters *hpc_counters_open(const char *what, const struct hpc_counters_opts *opts);

/* Begins a span. Spans add up until the set is cleared. Fails with EALREADY if it is running.
 * Start, stop, clear and read allocate nothing, unless the set is split by thread or process, has
 * been released, or follows a CPU that has come back online. One thread at a time may call it, and
 * no forked child. */
HPC_API int hpc_counters_start(hpc_counters *counters);

/* Ends the span. Fails with EALREADY if the set is stopped. The hardware counters stay programmed,
 * which is what makes the next start cheap: see hpc_counters_release(). One thread at a time may
 * call it, and no forked child. */
HPC_API int hpc_counters_stop(hpc_counters *counters);

/* Sets the counts to zero. A running set goes on running. One thread at a time may call it, and no
 * forked child. */
HPC_API int hpc_counters_clear(hpc_counters *counters);

/* Fills at most `count` values with the counts so far, running or stopped, and returns how many it
 * filled. For a split set these are the totals of all parts. One thread at a time may call it, and
 * no forked child. */
HPC_API int hpc_counters_read(hpc_counters *counters, struct hpc_value *values, size_t count);

/* Writes the counts so far as a table for people. Fails if the stream does. One thread at a time
 * may call it, and no forked child. */
HPC_API int hpc_counters_print(hpc_counters *counters, FILE *stream);

/* Gives a stopped set's hardware counters back to other sets and programs. The counts are kept, and
 * the next start takes the counters again. Fails with EBUSY if the set is running. One thread at a
 * time may call it, and no forked child. */
HPC_API int hpc_counters_release(hpc_counters *counters);

/* Frees the set. NULL is ignored. No other thread may still be using it; a forked child frees only
 * its own copy. */
HPC_API void hpc_counters_close(hpc_counters *counters);

/* The wall-clock length of the spans so far, in seconds. One thread at a time may call it, also in
 * a forked child. */
HPC_API double hpc_counters_seconds(const hpc_counters *counters);

/* The number of columns. It never changes. Any thread or forked child may call it. */
HPC_API size_t hpc_counters_columns(const hpc_counters *counters);

/* A column's description, valid until the close; NULL past the last. Any thread or forked child may
 * call it. */
HPC_API const struct hpc_column *hpc_counters_column(const hpc_counters *counters, size_t index);

/* A sentence that the user should see once: what a default set had to leave out and why, that
 * kernel mode is hidden, that a CPU went offline. NULL past the last. Counting may add notes; each
 * is valid until the close. Any thread or forked child may call it. */
HPC_API const char *hpc_counters_note(const hpc_counters *counters, size_t index);

/* The model of a set with simulated events, in one spelling that the option `model` takes on any
 * machine; NULL for any other set. It is valid until the close. Any thread or forked child may call
 * it. */
HPC_API const char *hpc_counters_model(const hpc_counters *counters);

/* A part of a split set, valid until the close; NULL past the last. Threads and processes are added
 * as a start, stop or read finds them. One thread at a time may call it, also in a forked child. */
HPC_API const struct hpc_part *hpc_counters_part(const hpc_counters *counters, size_t index);

/* As hpc_counters_read(), for one part. It reports the moment of the last stop or
 * hpc_counters_read(), so that all parts cover the same time. One thread at a time may call it, and
 * no forked child. */
HPC_API int hpc_counters_read_part(hpc_counters *counters, size_t part, struct hpc_value *values,
                                   size_t count);

/* Fills values with the cost of one empty start-stop span and returns how many it filled. The first
 * call measures it, and the set must then be stopped; the counts so far are kept. Only a set that
 * counts the calling thread has a tare, and only that thread may measure it. It is not for a forked
 * child. */
HPC_API int hpc_counters_tare(hpc_counters *counters, struct hpc_value *values, size_t count);

#endif
