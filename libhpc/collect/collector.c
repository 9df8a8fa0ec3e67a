#include "base/clock.h"
#include "base/opts.h"
#include "collect/ticker.h"
#include "kernel/descriptor.h"
#include "kernel/interruptions.h"

#include <poll.h>
#include <string.h>

#define MIN_INTERVAL_NS (100 * HPCI_MICROSECOND)
#define MAX_INTERVAL_NS (HPCI_SECOND * 3600 * 24 * 365)

/* Five seconds of the shortest interval, which outlasts most stalls of a disk. */
enum {
    QUEUED_INTERVALS = 50000
};

static int check_opts(const struct hpc_collector_opts *opts)
{
    if (opts->every_event && opts->interval_ns)
        return hpci_fail(EINVAL,
                         "rows end either on time or on an event; give only one of the two");
    if (!opts->every_event != !opts->every_count || opts->every_count > INT64_MAX)
        return hpci_fail(EINVAL, "rows by event need an event and a count from 1 to 2^63 - 1");
    if (opts->interval_ns &&
        (opts->interval_ns < MIN_INTERVAL_NS || opts->interval_ns > MAX_INTERVAL_NS))
        return hpci_fail(EINVAL,
                         "the interval must be from 100us to a year, or 0 for one row a span");
    return 0;
}

static hpc_collector *new_collector(hpc_counters *set, const struct hpc_collector_opts *opts)
{
    hpc_collector *collector = calloc(1, sizeof *collector);
    if (!collector)
        return NULL;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&collector->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&collector->lock, NULL);
    collector->rows.set = set;
    collector->rows.by_event = opts->every_event != NULL;
    collector->interval = opts->interval_ns;
    return collector;
}

static int prepare(hpc_collector *collector)
{
    struct hpci_rows *rows = &collector->rows;
    size_t columns = hpc_counters_columns(rows->set), parts = hpci_counters_parts(rows->set);
    int status = hpci_queue_init(&rows->queue, columns, QUEUED_INTERVALS * (parts ? parts : 1));
    if (status < 0)
        return status;
    rows->values = calloc(columns + 1, sizeof *rows->values);
    return rows->values ? hpci_ticker_start(collector) : hpci_fail_memory();
}

hpc_collector *hpc_collector_open(const char *what, const struct hpc_counters_opts *set_opts,
                                  const struct hpc_collector_opts *given)
{
    HPCI_DEFER_CANCELLATION();
    struct hpc_collector_opts opts;
    if (hpci_opts_copy(&opts, sizeof opts, given) < 0 || check_opts(&opts) < 0)
        return NULL;
    hpc_counters *set =
        hpci_counters_open_for_rows(what, set_opts, opts.every_event, opts.every_count);
    if (!set)
        return NULL;
    hpc_collector *collector = new_collector(set, &opts);
    int status = collector ? prepare(collector) : hpci_fail_memory();
    if (status == 0)
        return collector;
    if (collector)
        hpc_collector_close(collector);
    else
        hpc_counters_close(set);
    errno = -status;
    return NULL;
}

hpc_counters *hpc_collector_counters(hpc_collector *collector)
{
    return collector->rows.set;
}

static int enter(hpc_collector *collector)
{
    int status = hpci_check_owner(collector->rows.set);
    if (status < 0)
        return status;
    const struct hpci_interruptions before = hpci_interruptions_defer();
    collector->callers++;
    pthread_mutex_lock(&collector->lock);
    collector->callers--;
    collector->of_caller = before;
    return 0;
}

static int leave(hpc_collector *collector, int status)
{
    const struct hpci_interruptions before = collector->of_caller;
    pthread_cond_signal(&collector->changed);
    pthread_mutex_unlock(&collector->lock);
    hpci_interruptions_restore(&before);
    return status;
}

static int failure_of(const hpc_collector *collector)
{
    return collector->failure < 0 ? hpci_fail(-collector->failure, "%s", collector->failure_text)
                                  : 0;
}

static int refuse_finished(const hpc_collector *collector)
{
    if (collector->failure < 0)
        return failure_of(collector);
    return hpci_fail(EPIPE, "the collector has finished; open a new one");
}

static int begin_span(hpc_collector *collector, const char *label)
{
    struct hpci_rows *rows = &collector->rows;
    if (collector->finished)
        return refuse_finished(collector);
    if (hpci_counters_running(rows->set))
        return hpci_fail(EALREADY, "the collector is running already; stop it first");
    int status = hpci_queue_put_label(&rows->queue, label ? label : "");
    if (status == 0)
        status = hpc_counters_start(rows->set);
    if (status < 0)
        return status;
    uint64_t began = hpci_counters_read_at(rows->set);
    if (rows->origin == 0)
        rows->origin = began;
    collector->deadline = collector->interval ? began + collector->interval : UINT64_MAX;
    if (rows->by_event)
        hpci_periods_begin(rows->set);
    return 0;
}

int hpc_collector_start(hpc_collector *collector, const char *label)
{
    int status = enter(collector);
    return status < 0 ? status : leave(collector, begin_span(collector, label));
}

static int put_last_rows(hpc_collector *collector)
{
    hpc_counters *set = collector->rows.set;
    int status = hpc_counters_stop(set);
    if (status < 0)
        return status;
    /* The latest deadline, if the thread has not come to it yet, is met by this very row. */
    uint64_t end = hpci_counters_read_at(set);
    if (end > collector->deadline)
        hpci_ticker_skip(collector, end - collector->interval);
    return hpci_rows_put_interval(
        &collector->rows,
        (struct hpc_row){.missed = hpci_ticker_take_missed(collector), .ends_span = 1});
}

static int end_span(hpc_collector *collector)
{
    if (collector->finished)
        return refuse_finished(collector);
    if (!hpci_counters_running(collector->rows.set))
        return hpci_fail(EALREADY, "the collector is stopped already; start it first");
    int status = collector->rows.by_event
                     ? hpci_rows_stop_periods(&collector->rows, &collector->stats)
                     : put_last_rows(collector);
    hpci_queue_announce(&collector->rows.queue);
    return status;
}

int hpc_collector_stop(hpc_collector *collector)
{
    int status = enter(collector);
    return status < 0 ? status : leave(collector, end_span(collector));
}

static int put_mark(hpc_collector *collector, const char *label)
{
    if (collector->finished)
        return refuse_finished(collector);
    const struct hpc_row row = {.time = hpci_rows_time(&collector->rows, hpci_now()),
                                .label = label ? label : "",
                                .kind = HPC_ROW_MARK};
    int status = hpci_queue_put(&collector->rows.queue, &row);
    hpci_queue_announce(&collector->rows.queue);
    return status;
}

int hpc_collector_mark(hpc_collector *collector, const char *label)
{
    int status = enter(collector);
    return status < 0 ? status : leave(collector, put_mark(collector, label));
}

int hpc_collector_finish(hpc_collector *collector)
{
    int status = enter(collector);
    if (status < 0)
        return status;
    if (!collector->finished) {
        hpci_ticker_end(collector,
                        hpci_counters_running(collector->rows.set) ? end_span(collector) : 0);
        hpci_counters_note_starved(collector->rows.set);
    }
    return leave(collector, failure_of(collector));
}

static int report_end(hpc_collector *collector)
{
    int status = enter(collector);
    if (status == 0)
        status = leave(collector, failure_of(collector));
    return status < 0 ? status : hpci_fail(ENODATA, "the collector has no more rows");
}

int hpc_collector_next(hpc_collector *collector, const struct hpc_row **row, int timeout_ms)
{
    int status = hpci_check_owner(collector->rows.set);
    uint64_t deadline = timeout_ms > 0 ? hpci_now() + (uint64_t)timeout_ms * HPCI_MILLISECOND : 0;
    while (status == 0 && (status = hpci_queue_take(&collector->rows.queue, row)) == 0) {
        struct pollfd ready = {.fd = hpci_fd_checked(collector->rows.queue.fd), .events = POLLIN};
        if (ready.fd < 0)
            return hpci_fail_closed("the collector");
        uint64_t now = hpci_now();
        if (timeout_ms >= 0 && now >= deadline)
            return 0;
        int left_ms = (int)((deadline - now + HPCI_MILLISECOND - 1) / HPCI_MILLISECOND);
        if (poll(&ready, 1, timeout_ms < 0 ? -1 : left_ms) <= 0)
            return 0;
    }
    return status == -ENODATA ? report_end(collector) : status;
}

int hpc_collector_fd(const hpc_collector *collector)
{
    return collector->rows.queue.fd;
}

int hpc_collector_read_stats(hpc_collector *collector, struct hpc_collector_stats *stats)
{
    if (stats->size < sizeof stats->size + sizeof stats->due)
        return hpci_fail(EINVAL, "the statistics' size is not set; set it to sizeof the struct");
    int status = enter(collector);
    if (status < 0)
        return status;
    struct hpc_collector_stats ours = collector->stats;
    ours.size = stats->size;
    ours.jitter_p99_ns = hpci_jitter_p99(&collector->jitter);
    ours.jitter_max_ns = collector->jitter.max;
    memset(stats, 0, ours.size);
    memcpy(stats, &ours, ours.size < sizeof ours ? ours.size : sizeof ours);
    return leave(collector, 0);
}

static void end_thread(hpc_collector *collector)
{
    if (enter(collector) < 0)
        return;
    collector->finished = true;
    leave(collector, 0);
    if (collector->has_thread)
        pthread_join(collector->thread, NULL);
    pthread_cond_destroy(&collector->changed);
    pthread_mutex_destroy(&collector->lock);
}

void hpc_collector_close(hpc_collector *collector)
{
    HPCI_DEFER_CANCELLATION();
    if (!collector)
        return;
    if (!hpci_counters_forked(collector->rows.set))
        end_thread(collector);
    hpci_queue_free(&collector->rows.queue);
    hpc_counters_close(collector->rows.set);
    free(collector->rows.values);
    free(collector);
}
