/* The operating system's counters, and what a user without privilege gets. */
#include "tests/support/counting.h"
#include "tests/workloads/refuse_call.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define NEED_USER_MODE()                                                                           \
    if (!keep_to_user_mode())                                                                      \
    SKIP("there is no user here who can count in user mode only")

#define NEED_IO_ACCOUNTS()                                                                         \
    if (access("/proc/self/io", R_OK) != 0)                                                        \
    SKIP("this kernel keeps no I/O accounts")

/* As a container's filter does. */
static void forbid_perf_event_open(void)
{
    ck_assert_int_eq(refuse_call(SYS_perf_event_open, EPERM), 0);
}

static void copy_bytes(void)
{
    char block[1000];
    int zero = open("/dev/zero", O_RDWR | O_CLOEXEC);
    for (int i = 0; i < 5; i++)
        if (read(zero, block, sizeof block) < 0 || write(zero, block, 300) < 0)
            _exit(1);
    close(zero);
}

TEST_EACH(a_program_is_not_charged_for_the_reading_of_its_counters, 2)
{
    NEED_COUNTERS();
    NEED_IO_ACCOUNTS();
    hpc_target *self = _i ? open_target((struct hpc_target_opts){0}) : NULL;
    hpc_counters *set = open_set("bytes-read,bytes-written,task-clock,resident-memory",
                                 (struct hpc_counters_opts){.target = self});
    struct hpc_value values[4];
    int started = hpc_counters_start(set);
    copy_bytes();
    int filled = hpc_counters_read(set, values, 4);
    copy_bytes();
    ck_assert(hpc_counters_stop(set) == 0 && started == 0 && filled == 4);
    ck_assert_uint_eq(values[0].raw, 5000);
    ck_assert_uint_eq(value_at(set, 0).raw, 10000);
    ck_assert_uint_eq(value_at(set, 1).raw, 3000);
    hpc_counters_close(set);
    hpc_target_close(self);
}

TEST(memory_is_a_level_and_is_never_summed)
{
    hpc_counters *set = open_set("resident-memory,private-memory", (struct hpc_counters_opts){0});
    const double added = 4096.0 * (double)sysconf(_SC_PAGESIZE);
    double levels[3];
    ck_assert_uint_eq(hpc_counters_column(set, 0)->kind, HPC_COLUMN_LEVEL);
    for (int span = 0; span < 3; span++) {
        ASSERT_OK(hpc_counters_start(set));
        if (span == 1)
            touch_pages(4096);
        ASSERT_OK(hpc_counters_stop(set));
        levels[span] = value_at(set, 1).value;
    }
    ck_assert_double_eq_tol(levels[1] - levels[0], added, added / 8);
    ck_assert_double_eq_tol(levels[2], levels[1], added / 8);
    ck_assert_double_gt(value_at(set, 0).value, levels[2]);
    hpc_counters_close(set);
}

static void work_in_a_child_and_a_grandchild(void)
{
    for (int depth = 0; depth < 2 && fork() == 0; depth++)
        continue;
    copy_bytes();
    burn_cpu(50);
    wait(NULL);
}

TEST(accounts_cover_descendants_where_perf_event_open_is_refused)
{
    NEED_IO_ACCOUNTS();
    forbid_perf_event_open();
    ck_assert_ptr_null(hpc_counters_open("task-clock", NULL));
    struct puppet puppet = puppet_start(NULL, work_in_a_child_and_a_grandchild);
    hpc_counters *set = open_set("bytes-written,cpu=user-time+system-time,page-ins,page-outs",
                                 (struct hpc_counters_opts){.target = puppet.target});
    struct hpc_value values[2];
    double written = value_at(set, 0).value;
    ASSERT_OK(hpc_counters_start(set));
    puppet_go(&puppet);
    while (hpc_target_wait(puppet.target, 1) == 0) {
        ck_assert_int_eq(hpc_counters_read(set, values, 2), 2);
        ck_assert(values[0].value >= written && values[0].value <= 4501);
        written = values[0].value;
    }
    ASSERT_OK(hpc_counters_stop(set));
    /* The byte with which the puppet said that it was ready may be accounted late. */
    ck_assert_double_eq_tol(value_at(set, 0).value, 4500.5, 0.6);
    ck_assert_double_eq_tol(value_at(set, 1).value, 160e6, 60e6);
    hpc_counters_close(set);
    hpc_target_close(puppet.target);
}

TEST(accounts_cover_an_orphan_whose_parent_was_never_seen)
{
    NEED_IO_ACCOUNTS();
    char script[128];
    sigset_t ready;
    siginfo_t orphan;
    sigemptyset(&ready);
    sigaddset(&ready, SIGUSR1);
    sigprocmask(SIG_BLOCK, &ready, NULL);
    snprintf(script, sizeof script,
             "( (printf 0123456789 >/dev/null; kill -USR1 %d; exec sleep 100) & )", getpid());
    hpc_target *target = open_target(
        (struct hpc_target_opts){.command = (const char *[]){"sh", "-c", script, NULL}});
    hpc_counters *set = open_set("bytes-written", (struct hpc_counters_opts){.target = target});
    ASSERT_OK(hpc_counters_start(set));
    ASSERT_OK(hpc_target_launch(target));
    ck_assert_int_eq(hpc_target_wait(target, -1), 1);
    ck_assert_int_eq(sigwaitinfo(&ready, &orphan), SIGUSR1);
    ASSERT_OK(hpc_counters_stop(set));
    kill(orphan.si_pid, SIGKILL);
    ck_assert_double_eq(value_at(set, 0).value, 10);
    ck_assert_uint_eq(value_at(set, 0).flags, 0);
    hpc_counters_close(set);
    hpc_target_close(target);
}

static int ignored_child;

static void start_ignored_child(void)
{
    signal(SIGCHLD, SIG_IGN);
    if ((ignored_child = fork()) == 0)
        _exit((int)sleep(100));
}

static void end_ignored_child(void)
{
    kill(ignored_child, SIGKILL);
    wait(NULL);
}

TEST(accounts_that_the_kernel_discarded_make_estimates)
{
    struct puppet puppet = puppet_start(start_ignored_child, end_ignored_child);
    hpc_counters *set =
        open_set("user-time,resident-memory", (struct hpc_counters_opts){.target = puppet.target});
    ASSERT_OK(hpc_counters_start(set));
    ck_assert_uint_eq(value_at(set, 0).flags, 0);
    puppet_go(&puppet);
    puppet_wait(&puppet);
    ASSERT_OK(hpc_counters_stop(set));
    ck_assert_uint_eq(value_at(set, 0).flags, HPC_VALUE_ESTIMATED);
    ck_assert_uint_eq(value_at(set, 1).flags, 0);
    ck_assert(has_note(set, "the kernel discards them"));
    hpc_counters_close(set);
    hpc_target_close(puppet.target);
}

TEST(the_machine_has_accounts_too)
{
    forbid_perf_event_open();
    hpc_target *all = open_target((struct hpc_target_opts){.cpus = "all"});
    hpc_counters *set = open_set("cpu=user-time+system-time,resident-memory,page-outs",
                                 (struct hpc_counters_opts){.target = all, .split = HPC_SPLIT_CPU});
    ASSERT_OK(hpc_counters_start(set));
    burn_cpu(100);
    ASSERT_OK(hpc_counters_stop(set));
    double seconds = hpc_counters_seconds(set) + 0.05;
    ck_assert_double_ge(value_at(set, 0).value, 30e6);
    ck_assert_double_le(part_value(set, 0, 0).value, seconds * 2e9);
    ck_assert(part_value(set, 0, 1).flags & HPC_VALUE_NOT_COUNTED);
    ck_assert_double_gt(part_value(set, part_with_id(set, -1), 1).value, 1e6);
    ck_assert_uint_eq(value_at(set, 2).flags, 0);
    hpc_counters_close(set);
    hpc_target_close(all);
}

TEST(without_privilege_counts_are_of_user_mode_and_say_so)
{
    NEED_USER_MODE();
    hpc_counters *set =
        open_set("page-faults,page-faults:u,task-clock", (struct hpc_counters_opts){0});
    ASSERT_OK(hpc_counters_start(set));
    touch_pages(100);
    ASSERT_OK(hpc_counters_stop(set));
    ck_assert_uint_ge(value_at(set, 0).raw, 100);
    ck_assert_uint_eq(value_at(set, 0).flags, HPC_VALUE_USER_ONLY);
    ck_assert_uint_eq(hpc_counters_column(set, 0)->flags, HPC_VALUE_USER_ONLY);
    ck_assert_uint_eq(value_at(set, 1).flags, 0);
    ck_assert_uint_eq(value_at(set, 2).flags, 0);
    ck_assert(has_note(set, "user mode only"));
    hpc_counters_close(set);
}

static void nap_twenty_times(int number)
{
    (void)number;
    for (int i = 0; i < 20; i++)
        nap(1);
}

static uint64_t switches_so_far(int who)
{
    struct rusage usage;
    getrusage(who, &usage);
    return (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw);
}

TEST_EACH(without_privilege_switches_are_the_true_count, 2)
{
    NEED_USER_MODE();
    hpc_target *self = _i ? open_target((struct hpc_target_opts){0}) : NULL;
    hpc_counters *set = open_set("context-switches", (struct hpc_counters_opts){.target = self});
    int who = _i ? RUSAGE_SELF : RUSAGE_THREAD;
    uint64_t before = switches_so_far(who);
    ASSERT_OK(hpc_counters_start(set));
    nap_twenty_times(0);
    on_threads(2, nap_twenty_times);
    ASSERT_OK(hpc_counters_stop(set));
    uint64_t at_most = switches_so_far(who) - before;
    struct hpc_value value = value_at(set, 0);
    /* A nap on a stalled virtual CPU can be over before the thread has left it. */
    ck_assert_uint_ge(value.raw, _i ? 54 : 18);
    ck_assert_uint_le(value.raw, at_most + 4);
    ck_assert_uint_eq(value.flags, 0);
    hpc_counters_close(set);
    hpc_target_close(self);
}

TEST_EACH(without_privilege_migrations_are_the_true_count, 2)
{
    int cpus[2];
    NEED_USER_MODE();
    if (!two_cpus(cpus) || access("/proc/self/sched", R_OK) != 0)
        SKIP("needs two CPUs and /proc/PID/sched");
    pin_to(cpus[0]);
    hpc_target *self = _i ? open_target((struct hpc_target_opts){0}) : NULL;
    hpc_counters *set = open_set("cpu-migrations", (struct hpc_counters_opts){.target = self});
    ASSERT_OK(hpc_counters_start(set));
    for (int move = 1; move <= 10; move++)
        pin_to(cpus[move % 2]);
    ASSERT_OK(hpc_counters_stop(set));
    ck_assert_double_eq(value_at(set, 0).value, 10);
    hpc_counters_close(set);
    hpc_target_close(self);
}

static int pipes[2][2];

static void play_ping_pong(int number)
{
    char ball = 0;
    for (int i = 0; i < 10000; i++)
        if (write(pipes[number][1], &ball, 1) != 1 || read(pipes[!number][0], &ball, 1) != 1)
            _exit(1);
}

TEST(more_switches_than_the_log_holds_give_a_marked_estimate)
{
    int cpus[2];
    NEED_USER_MODE();
    two_cpus(cpus);
    pin_to(cpus[0]);
    ck_assert(pipe(pipes[0]) == 0 && pipe(pipes[1]) == 0);
    hpc_target *self = open_target((struct hpc_target_opts){0});
    hpc_counters *set = open_set("context-switches", (struct hpc_counters_opts){.target = self});
    uint64_t before = switches_so_far(RUSAGE_SELF);
    ASSERT_OK(hpc_counters_start(set));
    on_threads(2, play_ping_pong);
    ASSERT_OK(hpc_counters_stop(set));
    double truth = (double)(switches_so_far(RUSAGE_SELF) - before);
    ck_assert_uint_eq(value_at(set, 0).flags, HPC_VALUE_ESTIMATED);
    ck_assert_double_eq_tol(value_at(set, 0).value, truth, truth / 100);
    hpc_counters_close(set);
    hpc_target_close(self);
}
