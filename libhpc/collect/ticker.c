#include "collect/ticker.h"

#include "base/clock.h"
#include "base/thread.h"
#include "collect/scheduling.h"

#include <string.h>

#define POLL_NS (10 * HPCI_MILLISECOND)
/* Seldom, because on whole CPUs the thread counts itself. */
#define POLL_CPUS_NS (100 * HPCI_MILLISECOND)
#define CHANGE_CPU_NS (100 * HPCI_MILLISECOND)

/* However large the target is, polling takes at most a fifth of the time. */
enum {
    REST_PER_WORK = 4
};

/* When each job is next due. */
struct due_times {
    uint64_t poll, announce, change_cpu;
    struct hpci_scheduling scheduling;
};

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

void hpci_ticker_skip(hpc_collector *collector, uint64_t now)
{
    if (collector->interval == 0 || now < collector->deadline)
        return;
    uint64_t passed = (now - collector->deadline) / collector->interval + 1;
    collector->deadline += passed * collector->interval;
    collector->missed += passed;
    collector->stats.due += passed;
    collector->stats.missed += passed;
}

uint32_t hpci_ticker_take_missed(hpc_collector *collector)
{
    uint32_t missed = (uint32_t)earlier(collector->missed, UINT32_MAX);
    collector->missed = 0;
    return missed;
}

void hpci_ticker_end(hpc_collector *collector, int status)
{
    if (status < 0 && collector->failure == 0) {
        collector->failure = status;
        snprintf(collector->failure_text, sizeof collector->failure_text, "%s", hpc_last_error());
    }
    collector->finished = true;
    hpci_counters_finish_polling(collector->rows.set);
    hpci_queue_end(&collector->rows.queue);
}

static int end_row(hpc_collector *collector, uint64_t now)
{
    hpc_counters *set = collector->rows.set;
    if (hpci_queue_is_full(&collector->rows.queue)) {
        uint64_t missed = collector->stats.missed;
        hpci_ticker_skip(collector, now);
        collector->stats.overflowed += collector->stats.missed - missed;
        return 0;
    }
    int status = hpci_counters_end_interval(set);
    if (status < 0) {
        hpci_ticker_skip(collector, hpci_now());
        return status == -ECHILD ? 0 : status;
    }
    uint64_t end = hpci_counters_read_at(set);
    hpci_jitter_add(&collector->jitter, end - collector->deadline);
    collector->stats.due++;
    collector->deadline += collector->interval;
    hpci_ticker_skip(collector, end);
    return hpci_rows_put_interval(&collector->rows,
                                  (struct hpc_row){.missed = hpci_ticker_take_missed(collector)});
}

static int poll_set(hpc_collector *collector, struct due_times *times)
{
    uint64_t began = hpci_now();
    int status = hpci_counters_poll(collector->rows.set);
    uint64_t rest = (hpci_now() - began) * REST_PER_WORK;
    const int *cpus;
    uint64_t pause = hpci_counters_cpus(collector->rows.set, &cpus) ? POLL_CPUS_NS : POLL_NS;
    times->poll = began + (rest > pause ? rest : pause);
    if (status == 0 && collector->rows.by_event)
        status = hpci_rows_drain_periods(&collector->rows, &collector->stats);
    return status;
}

/* The other jobs follow a row at once, when the next deadline is furthest away. */
static int work(hpc_collector *collector, struct due_times *times, uint64_t now)
{
    const hpc_counters *set = collector->rows.set;
    bool frequent = collector->interval && collector->interval < POLL_NS;
    int status = now >= collector->deadline ? end_row(collector, now) : 0;
    if (status == 0 && now >= times->poll && hpci_counters_needs_polling(set)) {
        status = poll_set(collector, times);
        if (frequent && now < times->announce + POLL_NS)
            return status;
    }
    if (!frequent || now >= times->announce) {
        hpci_queue_announce(&collector->rows.queue);
        times->announce = now + POLL_NS;
    } else if (now >= times->change_cpu) {
        hpci_scheduling_update(&times->scheduling, set);
        times->change_cpu = now + CHANGE_CPU_NS;
    }
    return status;
}

static uint64_t next_job(const hpc_collector *collector, const struct due_times *times)
{
    bool frequent = collector->interval && collector->interval < POLL_NS;
    if (frequent || !hpci_counters_needs_polling(collector->rows.set))
        return collector->deadline;
    return earlier(collector->deadline, times->poll);
}

static int wait_for_start(hpc_collector *collector)
{
    hpc_counters *set = collector->rows.set;
    const struct timespec until = hpci_timespec(hpci_now() + POLL_NS);
    if (!hpci_counters_polls_stopped(set))
        pthread_cond_wait(&collector->changed, &collector->lock);
    else if (pthread_cond_timedwait(&collector->changed, &collector->lock, &until) == ETIMEDOUT &&
             !hpci_counters_running(set) && !collector->finished)
        return hpci_counters_poll_stopped(set);
    return 0;
}

static void *run(void *argument)
{
    hpc_collector *collector = argument;
    struct due_times times = {0};
    hpci_scheduling_begin(&times.scheduling);
    pthread_mutex_lock(&collector->lock);
    while (!collector->finished) {
        uint64_t due = next_job(collector, &times), now = hpci_now();
        const struct timespec until = hpci_timespec(due);
        int status = 0;
        if (collector->callers > 0)
            pthread_cond_wait(&collector->changed, &collector->lock);
        else if (!hpci_counters_running(collector->rows.set))
            status = wait_for_start(collector);
        else if (now < due)
            pthread_cond_timedwait(&collector->changed, &collector->lock, &until);
        else
            status = work(collector, &times, now);
        if (status < 0)
            hpci_ticker_end(collector, status);
    }
    pthread_mutex_unlock(&collector->lock);
    return NULL;
}

int hpci_ticker_start(hpc_collector *collector)
{
    if (collector->interval == 0 && !hpci_counters_needs_polling(collector->rows.set))
        return 0;
    int error = hpci_thread_start(&collector->thread, run, collector);
    if (error)
        return hpci_fail(
            error,
            "cannot start the collector's thread: %s; raise the limit on processes (ulimit -u)",
            strerror(error));
    collector->has_thread = true;
    pthread_setname_np(collector->thread, "hpc-collector");
    return 0;
}
