/* Rows, on the real kernel. */
#include "collect/jitter.h"
#include "collect/state.h"
#include "tests/support/counting.h"

#include <errno.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

static const uint64_t shortest = 100000;

static hpc_collector *open_collector(const char *what, struct hpc_counters_opts set,
                                     struct hpc_collector_opts opts)
{
    set.size = sizeof set;
    opts.size = sizeof opts;
    hpc_collector *collector = hpc_collector_open(what, &set, &opts);
    ck_assert_msg(collector, "cannot open %s: %s", what, hpc_last_error());
    return collector;
}

static const struct hpc_row *next_row(hpc_collector *collector)
{
    const struct hpc_row *row = NULL;
    int status = hpc_collector_next(collector, &row, -1);
    if (status != 1 && status != -ENODATA)
        ck_abort_msg("the next row gave %d: %s", status, hpc_last_error());
    return status == 1 ? row : NULL;
}

static void labelled_span(hpc_collector *collector, const char *label, int hits)
{
    ASSERT_OK(hpc_collector_start(collector, label));
    hit(hits);
    ASSERT_OK(hpc_collector_stop(collector));
    hit(13);
}

static void expect_row(hpc_collector *collector, const char *label, uint64_t hits, bool last)
{
    const struct hpc_row *row = next_row(collector);
    ck_assert_ptr_nonnull(row);
    ck_assert_str_eq(row->label, label);
    ck_assert_uint_eq(row->values[0].raw, hits);
    ck_assert_uint_eq(row->ends_span, last);
}

static bool is_readable(const hpc_collector *collector)
{
    return poll(&(struct pollfd){.fd = hpc_collector_fd(collector), .events = POLLIN}, 1, 0) == 1;
}

TEST(without_an_interval_each_span_is_a_row)
{
    NEED_COUNTERS();
    hpc_collector *collector =
        open_collector(hits_and(""), (struct hpc_counters_opts){0}, (struct hpc_collector_opts){0});
    const struct hpc_row *row;
    ck_assert_int_eq(hpc_collector_stop(collector), -EALREADY);
    labelled_span(collector, "a,\"b\"\n", 100);
    ck_assert(is_readable(collector));
    expect_row(collector, "a,\"b\"\n", 100, true);
    ck_assert_int_eq(hpc_collector_next(collector, &row, 1), 0);
    ck_assert(!is_readable(collector));

    ASSERT_OK(hpc_collector_start(collector, NULL));
    ck_assert_int_eq(hpc_collector_start(collector, "again"), -EALREADY);
    hit(200);
    ASSERT_OK(hpc_collector_mark(collector, "here"));
    ASSERT_OK(hpc_collector_finish(collector));
    row = next_row(collector);
    ck_assert(row->kind == HPC_ROW_MARK && row->count == 0 && row->time > 0);
    ck_assert_str_eq(row->label, "here");
    expect_row(collector, "", 200, true);
    ck_assert_ptr_null(next_row(collector));
    ck_assert(is_readable(collector));
    ck_assert_int_eq(hpc_collector_start(collector, NULL), -EPIPE);
    ck_assert_uint_eq(value_at(hpc_collector_counters(collector), 0).raw, 300);
    hpc_collector_close(collector);
}

TEST(impossible_options_are_refused_with_the_reason)
{
    hpc_target *all = open_target((struct hpc_target_opts){.cpus = "all"});
    const size_t size = sizeof(struct hpc_collector_opts);
    const struct {
        const char *what;
        const hpc_target *target;
        struct hpc_collector_opts opts;
        const char *reason;
    } cases[] = {
        {"user-time", NULL, {size, 99999, NULL, 0}, "100us"},
        {"task-clock", NULL, {size, shortest, "page-faults", 5}, "only one"},
        {"task-clock", NULL, {size, 0, "page-faults", 0}, "a count"},
        {"task-clock", all, {size, 0, "page-faults", 5}, "one thread"},
        {"user-time", NULL, {size, 0, "page-faults", 5}, "user-time"},
        {"x=2*page-faults", NULL, {size, 0, "x", 5}, "formula"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct hpc_counters_opts set = {.size = sizeof set, .target = cases[i].target};
        ck_assert_ptr_null(hpc_collector_open(cases[i].what, &set, &cases[i].opts));
        ASSERT_CONTAINS(hpc_last_error(), cases[i].reason);
    }
    hpc_target_close(all);
}

struct sums {
    double values[3];
    double seconds;
    uint64_t rows, missed;
};

static struct sums add_rows(hpc_collector *collector)
{
    struct sums sums = {0};
    double time = 0;
    for (const struct hpc_row *row; (row = next_row(collector)) != NULL; time = row->time) {
        if (row->time < time || row->values[0].coverage != 1)
            ck_abort_msg("the row at %f is out of order or incomplete", row->time);
        for (size_t column = 0; column < row->count; column++)
            sums.values[column] += row->values[column].value;
        sums.seconds += row->seconds;
        sums.missed += row->missed;
        sums.rows++;
    }
    for (size_t column = 0; column < hpc_counters_columns(collector->rows.set); column++)
        ck_assert_double_eq(sums.values[column], value_at(collector->rows.set, column).value);
    return sums;
}

static struct hpc_collector_stats stats_of(hpc_collector *collector)
{
    struct hpc_collector_stats stats = {.size = sizeof stats};
    ASSERT_OK(hpc_collector_read_stats(collector, &stats));
    return stats;
}

static void hit_once(int number)
{
    (void)number;
    hit(1);
}

static void start_short_threads_and_processes(void)
{
    for (int round = 0; round < 250; round++) {
        on_threads(4, hit_once);
        if (fork() == 0) {
            hit(2);
            _exit(0);
        }
        wait(NULL);
    }
}

static void collect_puppet(hpc_collector *collector, const struct puppet *puppet)
{
    ASSERT_OK(hpc_collector_start(collector, NULL));
    puppet_go(puppet);
    puppet_wait(puppet);
    ASSERT_OK(hpc_collector_finish(collector));
}

static const enum hpc_split splits[] = {HPC_SPLIT_NONE, HPC_SPLIT_THREAD, HPC_SPLIT_PROCESS,
                                        HPC_SPLIT_SOCKET};

TEST_EACH(rows_add_up_exactly_while_tasks_come_and_go, 4)
{
    NEED_COUNTERS();
    struct puppet puppet = puppet_start(NULL, start_short_threads_and_processes);
    hpc_collector *collector =
        open_collector(hits_and("task-clock,page-faults"),
                       (struct hpc_counters_opts){.target = puppet.target, .split = splits[_i]},
                       (struct hpc_collector_opts){.interval_ns = _i ? 10 * shortest : shortest});
    collect_puppet(collector, &puppet);
    struct sums sums = add_rows(collector);
    ck_assert_double_eq(sums.values[0], 1500);
    ck_assert_uint_gt(sums.rows, 1);
    hpc_collector_close(collector);
    hpc_target_close(puppet.target);
}

TEST(every_deadline_ends_a_row_or_is_counted_as_missed)
{
    NEED_COUNTERS();
    hpc_collector *collector = open_collector(hits_and(""), (struct hpc_counters_opts){0},
                                              (struct hpc_collector_opts){.interval_ns = shortest});
    ASSERT_OK(hpc_collector_start(collector, NULL));
    /* The thread cannot work without the lock, so these deadlines are certainly missed. */
    pthread_mutex_lock(&collector->lock);
    nap(10);
    pthread_mutex_unlock(&collector->lock);
    while (stats_of(collector).due - stats_of(collector).missed < 20)
        nap(10);
    ASSERT_OK(hpc_collector_finish(collector));
    struct sums sums = add_rows(collector);
    struct hpc_collector_stats stats = stats_of(collector);
    ck_assert_uint_ge(stats.missed, 98);
    ck_assert_uint_eq(stats.missed, sums.missed);
    ck_assert_uint_eq(stats.due - stats.missed + 1, sums.rows);
    ck_assert_double_eq_tol((double)stats.due, sums.seconds / 100e-6, 2.01);
    ck_assert_uint_ge(stats.jitter_max_ns, 9000000);
    ck_assert_double_eq_tol(sums.seconds, hpc_counters_seconds(collector->rows.set), 1e-9);
    hpc_collector_close(collector);
}

TEST(an_interval_longer_than_the_uptime_misses_nothing)
{
    hpc_collector *collector =
        open_collector("user-time", (struct hpc_counters_opts){0},
                       (struct hpc_collector_opts){.interval_ns = UINT64_C(31536000000000000)});
    labelled_span(collector, "short", 0);
    ck_assert_uint_eq(stats_of(collector).due, 0);
    ck_assert_uint_eq(next_row(collector)->missed, 0);
    hpc_collector_close(collector);
}

TEST(a_reader_that_never_comes_costs_no_count)
{
    NEED_COUNTERS();
    hpc_collector *collector = open_collector(hits_and(""), (struct hpc_counters_opts){0},
                                              (struct hpc_collector_opts){.interval_ns = shortest});
    collector->rows.queue.limit = 1000;
    int hits = 0;
    ASSERT_OK(hpc_collector_start(collector, NULL));
    for (; stats_of(collector).overflowed < 10; hits += 10)
        hit(10);
    ASSERT_OK(hpc_collector_finish(collector));
    struct sums sums = add_rows(collector);
    ck_assert_double_eq(sums.values[0], hits);
    ck_assert_uint_lt(sums.rows, 20);
    hpc_collector_close(collector);
}

TEST(rows_by_event_hold_exactly_the_period_in_every_span)
{
    NEED_COUNTERS();
    hpc_collector *collector = open_collector(
        hits_and("task-clock"), (struct hpc_counters_opts){0},
        (struct hpc_collector_opts){.every_event = strdupa(hits_and("")), .every_count = 100});
    hit(30);
    labelled_span(collector, "first", 250);
    labelled_span(collector, "second", 1007);
    ASSERT_OK(hpc_collector_finish(collector));
    for (int i = 0; i < 3; i++)
        expect_row(collector, "first", i < 2 ? 100 : 50, i == 2);
    for (int i = 0; i < 11; i++)
        expect_row(collector, "second", i < 10 ? 100 : 7, i == 10);
    ck_assert_ptr_null(next_row(collector));
    ck_assert_uint_eq(value_at(hpc_collector_counters(collector), 0).raw, 1257);
    hpc_collector_close(collector);
}

static void hit_slowly(int number)
{
    for (int i = 0; i < 50 + number; i++) {
        hit(10);
        nap(1);
    }
}

static void hit_slowly_on_new_threads(void)
{
    hit(250);
    on_threads(2, hit_slowly);
}

TEST(rows_by_event_follow_new_threads_and_lose_nothing)
{
    NEED_COUNTERS();
    struct puppet puppet = puppet_start(NULL, hit_slowly_on_new_threads);
    hpc_collector *collector = open_collector(
        hits_and(""), (struct hpc_counters_opts){.target = puppet.target},
        (struct hpc_collector_opts){.every_event = hits_and(""), .every_count = 100});
    collect_puppet(collector, &puppet);
    uint64_t hits = 0, of_main_thread = 0;
    for (const struct hpc_row *row; (row = next_row(collector)) != NULL;) {
        ck_assert(row->ends_span || row->values[0].raw == 100);
        hits += row->values[0].raw;
        of_main_thread += row->part->id == puppet.pid;
    }
    ck_assert_uint_eq(hits, 1260);
    ck_assert_uint_eq(of_main_thread, 3);
    hpc_collector_close(collector);
    hpc_target_close(puppet.target);
}

TEST(a_child_can_only_close_a_collector)
{
    hpc_collector *collector = open_collector("user-time", (struct hpc_counters_opts){0},
                                              (struct hpc_collector_opts){.interval_ns = shortest});
    int status;
    ASSERT_OK(hpc_collector_start(collector, NULL));
    if (fork() == 0) {
        const struct hpc_row *row;
        bool refused = hpc_collector_finish(collector) == -EPERM &&
                       hpc_collector_next(collector, &row, 0) == -EPERM;
        hpc_collector_close(collector);
        _exit(!refused);
    }
    ck_assert(wait(&status) > 0 && status == 0);
    ck_assert_ptr_nonnull(next_row(collector));
    hpc_collector_close(collector);
}

TEST(the_percentile_of_jitter_is_close_and_never_too_low)
{
    static struct hpci_jitter jitter;
    ck_assert_uint_eq(hpci_jitter_p99(&jitter), 0);
    for (uint64_t ns = 1; ns <= 100000; ns++)
        hpci_jitter_add(&jitter, ns);
    hpci_jitter_add(&jitter, UINT64_MAX);
    ck_assert_uint_ge(hpci_jitter_p99(&jitter), 99000);
    ck_assert_uint_le(hpci_jitter_p99(&jitter), 99000 * 104 / 100);
}
