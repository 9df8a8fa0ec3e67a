/* Other processes, threads, commands and CPUs, whole and split, on the real kernel. */
#include "tests/support/counting.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Counts all that the puppet does after it is let go. */
static hpc_counters *count_puppet(const struct puppet *puppet, const char *what,
                                  enum hpc_split split)
{
    hpc_counters *set =
        open_set(what, (struct hpc_counters_opts){.target = puppet->target, .split = split});
    ASSERT_OK(hpc_counters_start(set));
    puppet_go(puppet);
    puppet_wait(puppet);
    ASSERT_OK(hpc_counters_stop(set));
    return set;
}

static void close_both(hpc_counters *set, hpc_target *target)
{
    hpc_counters_close(set);
    hpc_target_close(target);
}

static void hit_by_number(int number)
{
    hit(100 * (number + 1));
}

static void hit_in_child(int times)
{
    pid_t child = fork();
    if (child == 0) {
        hit(times);
        _exit(0);
    }
    waitpid(child, NULL, 0);
}

static void hit_in_threads_and_a_child(void)
{
    hit(7);
    on_threads(3, hit_by_number);
    hit_in_child(50);
}

TEST(the_whole_process_includes_threads_that_start_later)
{
    NEED_COUNTERS();
    hpc_target *self = open_target((struct hpc_target_opts){0});
    hpc_counters *set =
        open_set(hits_and("task-clock"), (struct hpc_counters_opts){.target = self});
    on_threads(1, hit_by_number);
    ASSERT_OK(hpc_counters_start(set));
    on_threads(3, hit_by_number);
    ASSERT_OK(hpc_counters_stop(set));
    ck_assert_uint_eq(value_at(set, 0).raw, 600);

    /* The kernel's own reset would keep the counts of the threads that have ended. */
    ASSERT_OK(hpc_counters_clear(set));
    ASSERT_OK(hpc_counters_release(set));
    on_threads(1, hit_by_number);
    ASSERT_OK(hpc_counters_start(set));
    on_threads(2, hit_by_number);
    ck_assert_uint_eq(value_at(set, 0).raw, 300);
    close_both(set, self);
}

TEST_EACH(a_process_includes_its_descendants_and_a_thread_does_not, 2)
{
    NEED_COUNTERS();
    struct puppet puppet = puppet_start(NULL, hit_in_threads_and_a_child);
    if (_i) {
        hpc_target_close(puppet.target);
        puppet.target = open_target((struct hpc_target_opts){.tids = &puppet.pid, .tid_count = 1});
    }
    hpc_counters *set = count_puppet(&puppet, hits_and("page-faults"), HPC_SPLIT_NONE);
    ck_assert_uint_eq(value_at(set, 0).raw, _i ? 7 : 657);
    close_both(set, puppet.target);
}

TEST(a_target_that_has_ended_is_refused)
{
    NEED_COUNTERS();
    struct puppet puppet = puppet_start(NULL, hit_in_threads_and_a_child);
    puppet_go(&puppet);
    ck_assert_int_eq(waitpid(puppet.pid, NULL, 0), puppet.pid);
    const struct hpc_counters_opts opts = {
        .size = sizeof opts, .target = puppet.target, .flags = HPC_COUNTERS_ALLOW_ABSENT};
    ck_assert_ptr_null(hpc_counters_open("page-faults", &opts));
    ck_assert_int_eq(errno, ESRCH);
    hpc_target_close(puppet.target);
}

TEST(a_command_is_counted_from_its_exec)
{
    NEED_COUNTERS();
    hpc_target *target =
        open_target((struct hpc_target_opts){.command = (const char *[]){"true", NULL}});
    hpc_counters *set = open_set("task-clock,cpu=user-time+system-time,resident-memory",
                                 (struct hpc_counters_opts){.target = target});
    ASSERT_OK(hpc_counters_start(set));
    nap(5);
    ck_assert_double_eq(value_at(set, 0).value, 0);
    ck_assert_float_eq(value_at(set, 0).coverage, 1);
    ck_assert(isnan(value_at(set, 2).value));
    ASSERT_OK(hpc_target_launch(target));
    ck_assert_int_eq(hpc_target_wait(target, -1), 1);
    ASSERT_OK(hpc_counters_stop(set));
    ck_assert_double_gt(value_at(set, 0).value, 0);
    ck_assert_double_gt(value_at(set, 1).value, 0);
    close_both(set, target);
}

static double sum_of_parts(hpc_counters *set, size_t column)
{
    double sum = 0;
    for (size_t part = 0; hpc_counters_part(set, part); part++)
        sum += part_value(set, part, column).value;
    return sum;
}

static size_t parts_with_count(hpc_counters *set, uint64_t count)
{
    size_t found = 0;
    for (size_t part = 0; hpc_counters_part(set, part); part++)
        found += part_value(set, part, 0).raw == count;
    return found;
}

TEST(threads_too_short_to_be_seen_still_get_their_own_counts)
{
    NEED_COUNTERS();
    struct puppet puppet = puppet_start(NULL, hit_in_threads_and_a_child);
    hpc_counters *set = count_puppet(&puppet, hits_and("task-clock"), HPC_SPLIT_THREAD);
    const uint64_t counts[] = {7, 100, 200, 300, 50};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        ck_assert_msg(parts_with_count(set, counts[i]) == 1, "none has %d", (int)counts[i]);
    ck_assert_uint_eq(part_value(set, part_with_id(set, -1), 0).raw, 0);
    ck_assert_uint_eq(value_at(set, 0).raw, 657);
    ck_assert_double_eq(sum_of_parts(set, 1), value_at(set, 1).value);
    close_both(set, puppet.target);
}

TEST(a_split_by_process_joins_its_threads)
{
    NEED_COUNTERS();
    struct puppet puppet = puppet_start(NULL, hit_in_threads_and_a_child);
    hpc_counters *set = count_puppet(&puppet, hits_and(""), HPC_SPLIT_PROCESS);
    size_t part = part_with_id(set, puppet.pid);
    ck_assert_uint_eq(part_value(set, part, 0).raw, 607);
    ck_assert_int_eq(hpc_counters_part(set, part)->pid, puppet.pid);
    ck_assert_uint_eq(parts_with_count(set, 50), 1);
    close_both(set, puppet.target);
}

TEST_EACH(a_command_never_bears_its_launcher_s_name, 2)
{
    NEED_COUNTERS();
    hpc_target *target =
        open_target((struct hpc_target_opts){.command = (const char *[]){"/bin/sh", NULL}});
    enum hpc_split split = _i ? HPC_SPLIT_PROCESS : HPC_SPLIT_THREAD;
    hpc_counters *set =
        open_set("page-faults", (struct hpc_counters_opts){.target = target, .split = split});
    char name[32];
    snprintf(name, sizeof name, "sh-%d", hpc_target_pid(target));
    ASSERT_OK(hpc_counters_start(set));
    ck_assert_str_eq(hpc_counters_part(set, part_with_id(set, hpc_target_pid(target)))->name, name);
    close_both(set, target);
}

TEST(short_processes_keep_their_names)
{
    NEED_COUNTERS();
    hpc_target *target = open_target((struct hpc_target_opts){
        .command = (const char *[]){"sh", "-c", "cat /dev/null; cat /dev/null; :", NULL}});
    hpc_counters *set = open_set(
        "page-faults", (struct hpc_counters_opts){.target = target, .split = HPC_SPLIT_PROCESS});
    ASSERT_OK(hpc_counters_start(set));
    ASSERT_OK(hpc_target_launch(target));
    ck_assert_int_eq(hpc_target_wait(target, -1), 1);
    ASSERT_OK(hpc_counters_stop(set));
    int cats = 0;
    for (size_t part = 0; hpc_counters_part(set, part); part++)
        cats += strncmp(hpc_counters_part(set, part)->name, "cat-", 4) == 0 &&
                part_value(set, part, 0).raw > 0;
    ck_assert_int_eq(cats, 2);
    close_both(set, target);
}

static pthread_barrier_t meeting;

static void *hit_before_and_after_meetings(void *unused)
{
    hit(30);
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    hit(12);
    return unused;
}

TEST(what_a_thread_did_before_it_was_found_goes_to_other)
{
    NEED_COUNTERS();
    hpc_target *self = open_target((struct hpc_target_opts){0});
    hpc_counters *set = open_set(
        hits_and(""), (struct hpc_counters_opts){.target = self, .split = HPC_SPLIT_THREAD});
    pthread_t thread;
    pthread_barrier_init(&meeting, NULL, 2);
    ASSERT_OK(hpc_counters_start(set));
    ck_assert_int_eq(pthread_create(&thread, NULL, hit_before_and_after_meetings, NULL), 0);
    pthread_barrier_wait(&meeting);
    ck_assert_uint_eq(value_at(set, 0).raw, 30);
    pthread_barrier_wait(&meeting);
    pthread_join(thread, NULL);
    ASSERT_OK(hpc_counters_stop(set));
    ck_assert_uint_eq(part_value(set, part_with_id(set, -1), 0).raw, 30);
    ck_assert_uint_eq(parts_with_count(set, 12), 1);
    ck_assert_uint_eq(value_at(set, 0).raw, 42);
    close_both(set, self);
}

static int cpus[2];

static void hit_on_two_cpus(void)
{
    pin_to(cpus[0]);
    hit(40);
    pin_to(cpus[1]);
    hit(2);
}

/* The first target is a process, and the second the whole machine, with the tool kept elsewhere. */
TEST_EACH(a_split_by_cpu_is_exact_and_never_scaled, 2)
{
    NEED_COUNTERS();
    if (!two_cpus(cpus))
        SKIP("needs two CPUs");
    if (_i)
        NEED_CPU_COUNTERS();
    struct puppet puppet = puppet_start(NULL, hit_on_two_cpus);
    if (_i) {
        pin_to(cpus[0]);
        hpc_target_close(puppet.target);
        puppet.target = open_target((struct hpc_target_opts){.cpus = "all"});
    }
    hpc_counters *set = count_puppet(&puppet, hits_and(""), HPC_SPLIT_CPU);
    ck_assert_double_eq(part_value(set, part_with_id(set, cpus[0]), 0).value, 40);
    ck_assert_double_eq(part_value(set, part_with_id(set, cpus[1]), 0).value, 2);
    ck_assert_double_eq(value_at(set, 0).value, 42);
    ck_assert_float_eq(value_at(set, 0).coverage, 1);
    close_both(set, puppet.target);
}

TEST(cpus_cannot_be_split_by_thread)
{
    hpc_target *all = open_target((struct hpc_target_opts){.cpus = "all"});
    const struct hpc_counters_opts opts = {
        .size = sizeof opts, .target = all, .split = HPC_SPLIT_THREAD};
    ck_assert_ptr_null(hpc_counters_open("task-clock", &opts));
    ASSERT_CONTAINS(hpc_last_error(), "split by CPU");
    hpc_target_close(all);
}

/* A crowd of threads that each hit once when the gate opens; some may still be arriving. */
static struct {
    pthread_rwlock_t gate;
    pthread_t threads[2400], spawner;
    int count;
    int early, late;
} crowd = {.gate = PTHREAD_RWLOCK_INITIALIZER};

static void *hit_after_gate(void *unused)
{
    pthread_rwlock_rdlock(&crowd.gate);
    hit(1);
    return unused;
}

static void add_to_crowd(void)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 * 1024);
    if (pthread_create(&crowd.threads[crowd.count++], &small, hit_after_gate, NULL) != 0)
        _exit(2);
}

static void *keep_adding(void *unused)
{
    for (int i = 0; i < crowd.late; i++) {
        add_to_crowd();
        usleep(100);
    }
    return unused;
}

static void gather_crowd(void)
{
    pthread_rwlock_wrlock(&crowd.gate);
    for (int i = 0; i < crowd.early; i++)
        add_to_crowd();
    pthread_create(&crowd.spawner, NULL, keep_adding, NULL);
}

static void release_crowd(void)
{
    pthread_join(crowd.spawner, NULL);
    pthread_rwlock_unlock(&crowd.gate);
    for (int i = 0; i < crowd.count; i++)
        pthread_join(crowd.threads[i], NULL);
}

TEST_EACH(threads_that_start_during_the_attach_count_once_each, 3)
{
    NEED_COUNTERS();
    crowd.early = _i * 50;
    crowd.late = 300;
    struct puppet puppet = puppet_start(gather_crowd, release_crowd);
    hpc_counters *set = count_puppet(&puppet, hits_and("task-clock"), HPC_SPLIT_NONE);
    ck_assert_uint_eq(value_at(set, 0).raw, crowd.early + crowd.late);
    ck_assert(!(value_at(set, 0).flags & HPC_VALUE_ESTIMATED));
    close_both(set, puppet.target);
}

TEST(two_thousand_threads_need_no_higher_soft_limit)
{
    NEED_COUNTERS();
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_NOFILE, &limit), 0);
    if (limit.rlim_max < 8192)
        SKIP("the hard descriptor limit is too low");
    limit.rlim_cur = 1024;
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &limit), 0);
    crowd.early = 2000;
    struct puppet puppet = puppet_start(gather_crowd, release_crowd);
    hpc_counters *set = count_puppet(&puppet, hits_and("task-clock"), HPC_SPLIT_NONE);
    ck_assert_uint_eq(value_at(set, 0).raw, 2000);
    close_both(set, puppet.target);
}

static atomic_bool calm;

static void do_nothing(int number)
{
    (void)number;
}

static void *churn(void *unused)
{
    while (!calm)
        on_threads(4, do_nothing);
    on_threads(3, hit_by_number);
    return unused;
}

static void start_churning(void)
{
    pthread_create(&crowd.spawner, NULL, churn, NULL);
}

static void end_churning(void)
{
    calm = true;
    pthread_join(crowd.spawner, NULL);
}

TEST(attach_and_read_work_while_short_threads_come_and_go)
{
    NEED_COUNTERS();
    struct puppet puppet = puppet_start(start_churning, end_churning);
    hpc_counters *set = open_set(hits_and("task-clock,page-faults"),
                                 (struct hpc_counters_opts){.target = puppet.target});
    struct hpc_value values[3];
    ASSERT_OK(hpc_counters_start(set));
    for (int i = 0; i < 3000; i++)
        if (hpc_counters_read(set, values, 3) != 3)
            ck_abort_msg("%s", hpc_last_error());
    puppet_go(&puppet);
    puppet_wait(&puppet);
    ck_assert_uint_eq(value_at(set, 0).raw, 600);
    close_both(set, puppet.target);
}
