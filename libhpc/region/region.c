/* The regions of the process: its threads' tracks through thread exit, fork and exit. */
#include "base/clock.h"
#include "base/opts.h"
#include "region/output.h"
#include "region/tare.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* before any track's */
static struct {
    bool ready;
    bool forked;
    bool said_thread_failure;
    struct hpci_region_setup setup;
    pthread_key_t key;
    struct hpci_track *tracks;
    struct hpci_track *inherited; /* the parent's, which a fork may have caught in use */
    HPCI_ARRAY(struct hpci_ledger) of_exited; /* one in all, or one a thread if they are split */
} process;

static _Thread_local struct hpci_track *current;
static _Thread_local struct hpci_track *current_at_fork;

static void link_track(struct hpci_track **list, struct hpci_track *track)
{
    track->next = *list;
    track->link = list;
    if (*list)
        (*list)->link = &track->next;
    *list = track;
}

static void unlink_track(struct hpci_track *track)
{
    *track->link = track->next;
    if (track->next)
        track->next->link = track->link;
}

static bool splits_threads(void)
{
    return process.setup.flags & HPC_REGION_THREADS;
}

static int keep_figures(const struct hpci_track *track)
{
    if (splits_threads() || process.of_exited.count == 0) {
        const struct hpci_ledger fresh = {.tid = splits_threads() ? track->ledger.tid : 0};
        if (HPCI_PUSH(&process.of_exited, fresh) < 0)
            return -ENOMEM;
    }
    return hpci_ledger_merge(&process.of_exited.items[process.of_exited.count - 1], &track->ledger,
                             &process.setup);
}

static void on_thread_exit(void *value)
{
    struct hpci_track *track = value;
    pthread_mutex_lock(&lock);
    if (keep_figures(track) < 0)
        hpci_region_say("the regions of thread %d are lost: out of memory", track->ledger.tid);
    unlink_track(track);
    hpci_track_close(track);
    pthread_mutex_unlock(&lock);
    current = NULL;
}

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&lock);
}

static void after_fork_in_child(void)
{
    while (process.tracks) {
        struct hpci_track *track = process.tracks;
        hpc_counters_close(track->counters);
        track->counters = NULL;
        unlink_track(track);
        link_track(&process.inherited, track);
    }
    HPCI_EACH(ledger, &process.of_exited)
        hpci_ledger_free(ledger);
    HPCI_ARRAY_FREE(&process.of_exited);
    process.forked = true;
    if (current) {
        current_at_fork = current;
        current = NULL;
        pthread_setspecific(process.key, NULL);
    }
    pthread_mutex_unlock(&lock);
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* Returns the state to give to leave(): a thread cancelled in here would keep the lock. */
static int enter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&lock);
    return cancel_state;
}

static void leave(int cancel_state)
{
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
}

/* The public calls, so that the path measured is the one that programs take. */
static void run_trial(void)
{
    hpc_region_begin("empty");
    hpc_region_end("empty");
    hpc_region_begin("one");
    hpc_region_begin("nested");
    hpc_region_end("nested");
    hpc_region_end("one");
    hpc_region_begin("two");
    hpc_region_begin("nested");
    hpc_region_end("nested");
    hpc_region_begin("nested");
    hpc_region_end("nested");
    hpc_region_end("two");
    __asm__ volatile(""); /* no tail call, which would be shorter */
}

static int measure_tare(void)
{
    current = hpci_track_open(&process.setup);
    if (!current)
        return -ENOMEM;
    int result = hpci_region_measure_tare(&process.setup, current, run_trial);
    hpci_track_close(current);
    current = NULL;
    return result;
}

static int get_ready(const struct hpc_region_opts *opts)
{
    if (process.ready)
        return 0;
    int result = hpci_region_setup_open(&process.setup, opts);
    if (result == 0)
        result = measure_tare();
    if (result == 0 && pthread_key_create(&process.key, on_thread_exit) != 0)
        result = hpci_fail(EAGAIN, "regions need a pthread key, and the program has used them all");
    if (result < 0)
        hpci_region_setup_close(&process.setup);
    process.ready = result == 0;
    return result;
}

static void open_track(void)
{
    current = hpci_track_open(&process.setup);
    if (!current)
        return;
    if (process.setup.model && !current->counters && !process.said_thread_failure) {
        hpci_region_say("the regions of thread %d keep only their times: %s", current->ledger.tid,
                        hpc_last_error());
        process.said_thread_failure = true;
    }
    current->at_fork = current_at_fork;
    link_track(&process.tracks, current);
    pthread_setspecific(process.key, current);
}

__attribute__((cold, noinline)) static int
adopt_thread(int (*then)(struct hpci_track *, const char *), const char *name)
{
    const int program_errno = errno;
    const int cancel_state = enter();
    if (get_ready(NULL) == 0)
        open_track();
    leave(cancel_state);
    if (!current)
        return -errno;
    errno = program_errno;
    return then(current, name);
}

__attribute__((noinline)) int hpc_region_begin(const char *name)
{
    return current ? hpci_track_begin(current, name) : adopt_thread(hpci_track_begin, name);
}

__attribute__((noinline)) int hpc_region_end(const char *name)
{
    return current ? hpci_track_end(current, name) : adopt_thread(hpci_track_end, name);
}

int hpc_region_configure(const struct hpc_region_opts *opts)
{
    struct hpc_region_opts ours;
    int result = hpci_opts_copy(&ours, sizeof ours, opts);
    if (result < 0)
        return result;
    const int cancel_state = enter();
    result = process.ready ? hpci_fail(EBUSY, "regions are in use already; configure them once, "
                                              "before the first one begins")
                           : get_ready(&ours);
    leave(cancel_state);
    return result;
}

static int gather_ledger(hpc_region_report *report, struct hpci_ledger *sum,
                         const struct hpci_ledger *ledger)
{
    return splits_threads() ? hpci_report_add(report, ledger)
                            : hpci_ledger_merge(sum, ledger, &process.setup);
}

/* The caller holds its own track's lock only if a signal handler has called exit() in mid-call. */
static int gather_track(hpc_region_report *report, struct hpci_ledger *sum,
                        struct hpci_track *track)
{
    if (track == current)
        return gather_ledger(report, sum, &track->ledger);
    hpci_track_lock(track);
    int result = gather_ledger(report, sum, &track->ledger);
    hpci_track_unlock(track);
    return result;
}

static int gather(hpc_region_report *report)
{
    struct hpci_ledger sum = {0};
    int result = 0;
    for (size_t i = 0; result == 0 && i < process.of_exited.count; i++)
        result = gather_ledger(report, &sum, &process.of_exited.items[i]);
    for (struct hpci_track *track = process.tracks; result == 0 && track; track = track->next)
        result = gather_track(report, &sum, track);
    if (result == 0)
        result = hpci_report_add(report, &sum);
    hpci_ledger_free(&sum);
    return result < 0 ? result : hpci_report_sort(report);
}

hpc_region_report *hpc_region_report_take(void)
{
    const int cancel_state = enter();
    hpc_region_report *report = get_ready(NULL) == 0 ? hpci_report_new(&process.setup) : NULL;
    if (report && gather(report) < 0) {
        hpc_region_report_free(report);
        report = NULL;
    }
    leave(cancel_state);
    return report;
}

/* A destructor runs after the program's atexit handlers and C++ destructors, which may hold
 * regions of their own. Nothing is freed: other threads may still be running. */
__attribute__((destructor)) static void report_at_exit(void)
{
    /* A signal handler may have called exit() while this very thread held the lock. */
    const struct timespec limit = hpci_timespec(hpci_clock_ns(CLOCK_REALTIME) + 5 * HPCI_SECOND);
    if (pthread_mutex_timedlock(&lock, &limit) != 0) {
        hpci_region_say("cannot report the regions: the program exited in the middle of a call");
        return;
    }
    const bool wanted = process.ready && !(process.setup.flags & HPC_REGION_NO_EXIT_REPORT);
    pthread_mutex_unlock(&lock);
    if (!wanted)
        return;
    hpc_region_report *report = hpc_region_report_take();
    if (!report)
        hpci_region_say("cannot report the regions: %s", hpc_last_error());
    else if (report->rows.count)
        hpci_report_deliver(report, process.forked);
    hpc_region_report_free(report);
}
