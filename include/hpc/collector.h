/* Counts over time, as a stream of rows.
 *
 * A collector owns a counter set and starts one thread, with all signals blocked, that reads it at
 * absolute deadlines. Rows wait in a queue of fixed size, so a slow reader does not disturb the
 * timing. If the queue fills, rows grow longer until there is room: no count is ever dropped, and
 * the rows of a column of exact counts add up to its total.
 *
 * While one thread waits for rows, others may start, stop, mark and finish. In a forked child those
 * calls fail with EPERM. */
#ifndef HPC_COLLECTOR_H
#define HPC_COLLECTOR_H

#include <hpc/common.h>
#include <hpc/counters.h>

/* A source of rows. */
typedef struct hpc_collector hpc_collector;

/* When a row ends. */
struct hpc_collector_opts {
    size_t size;
    uint64_t interval_ns; /* at least 100,000; 0 gives one row for each start-stop span */
    /* In place of an interval: end a thread's row each time that it has had `every_count` of
     * `every_event`. The set is then split by thread, and the target must consist of tasks. */
    const char *every_event;
    uint64_t every_count;
};

/* The kinds of row: skip those that you do not know. */
enum hpc_row_kind {
    HPC_ROW_COUNTS,
    HPC_ROW_MARK, /* a moment noted by hpc_collector_mark(): a time and a label, no values */
};

/* A split set gives a row for each part in turn, with the same time and length. A thread or
 * process has rows only while it lives. */
struct hpc_row {
    double time;                    /* seconds from the first start to the row's end */
    double seconds;                 /* its measured length */
    const char *label;              /* of the span or mark; empty if there is none */
    const struct hpc_part *part;    /* NULL unless the set is split */
    const struct hpc_value *values; /* one for each column */
    size_t count;                   /* of values */
    uint32_t kind;                  /* enum hpc_row_kind */
    uint32_t missed;                /* deadlines that passed within this row without ending it */
    int ends_span;                  /* 1 if a stop ended it, so that it may be short */
};

/* How well the deadlines were kept. */
struct hpc_collector_stats {
    size_t size;            /* set by the caller, as in an options struct */
    uint64_t due;           /* deadlines that have passed while started */
    uint64_t missed;        /* those that ended no row: their counts are in the next one */
    uint64_t overflowed;    /* those of the missed that found the queue full */
    uint64_t jitter_p99_ns; /* how late the rows ended */
    uint64_t jitter_max_ns;
};

/* Opens a set as hpc_counters_open() does, and a collector on it, stopped. Any thread or forked
 * child may call it. */
HPC_API hpc_collector *hpc_collector_open(const char *what, const struct hpc_counters_opts *set,
                                          const struct hpc_collector_opts *opts);

/* The collector's set, which the collector closes. Ask it for columns and notes at any time. Once
 * the collector has finished, read it for the totals. Never start, stop or clear it. Any thread may
 * call it, but not a forked child. */
HPC_API hpc_counters *hpc_collector_counters(hpc_collector *collector);

/* Begins a span whose rows carry `label`, which may be NULL. Counting has begun when it returns.
 * Fails with EALREADY during a span. Any thread may call it, but not a forked child. */
HPC_API int hpc_collector_start(hpc_collector *collector, const char *label);

/* Ends the span with a last, partial row. Fails with EALREADY between spans. Any thread may call
 * it, but not a forked child. */
HPC_API int hpc_collector_stop(hpc_collector *collector);

/* Notes this moment in the stream, as a row of kind HPC_ROW_MARK. It ends no row. Any thread may
 * call it, but not a forked child. */
HPC_API int hpc_collector_mark(hpc_collector *collector, const char *label);

/* Ends any span and the stream. The rows still queued can be read. For a launched command, call it
 * after the command has ended. Any thread may call it, but not a forked child. */
HPC_API int hpc_collector_finish(hpc_collector *collector);

/* Waits up to `timeout_ms` (negative: without limit) for a row. Returns 1 and points `row` at it,
 * valid until the next call; 0 on a timeout or a signal; -ENODATA after the last row. Rows less
 * than 10 ms apart are handed over in batches. One thread at a time may call it, and no forked
 * child. */
HPC_API int hpc_collector_next(hpc_collector *collector, const struct hpc_row **row,
                               int timeout_ms);

/* A descriptor for poll(2), readable when there are rows or the stream has ended. Then call
 * hpc_collector_next() with a timeout of 0 until it gives no row. Do not read or close it. Any
 * thread may call it, but not a forked child. */
HPC_API int hpc_collector_fd(const hpc_collector *collector);

/* Fills `stats` with the figures so far. Any thread may call it, but not a forked child. */
HPC_API int hpc_collector_read_stats(hpc_collector *collector, struct hpc_collector_stats *stats);

/* Ends the thread and frees the collector and its set. NULL is ignored. No other thread may still
 * be using it; a forked child frees only its own copy. */
HPC_API void hpc_collector_close(hpc_collector *collector);

#endif
