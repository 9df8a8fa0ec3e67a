#include "target/target.h"
#include "base/limits.h"
#include "target/private.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define OPEN(...)                                                                                  \
    hpc_target_open(&(struct hpc_target_opts){.size = sizeof(struct hpc_target_opts), __VA_ARGS__})
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static int run_to_end(hpc_target *target)
{
    ck_assert_msg(target, "%s", hpc_last_error());
    hpc_target_launch(target);
    ck_assert_int_eq(hpc_target_wait(target, -1), 1);
    const int status = hpc_target_exit(target)->status;
    hpc_target_close(target);
    return status;
}

static int start_sleeper(void)
{
    const int pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        pause();
        _exit(0);
    }
    return pid;
}

static void end_sleeper(int pid)
{
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

TEST(command_is_held_until_launched)
{
    hpc_target *target = OPEN(.command = WORDS("sh", "-c", "exit 7"));
    ck_assert(hpci_target_held(target));
    ck_assert_int_eq(hpc_target_kind(target), HPC_TARGET_COMMAND);
    ck_assert_str_eq(hpc_target_name(target), "sh -c exit 7");
    ck_assert_int_eq(hpc_target_wait(target, 30), 0);
    ck_assert_int_eq(hpc_target_wait(target, -1), -EDEADLK);
    ck_assert_ptr_null(hpc_target_exit(target));
    ASSERT_OK(hpc_target_launch(target));
    ck_assert_int_eq(hpc_target_launch(target), -EALREADY);
    ck_assert_int_eq(poll(&(struct pollfd){hpc_target_fd(target), POLLIN, 0}, 1, 60000), 1);
    ck_assert_int_eq(run_to_end(target), 7);
    ck_assert_int_eq(wait(NULL), -1);
}

TEST(statuses_are_the_shells)
{
    ck_assert_int_eq(run_to_end(OPEN(.command = WORDS("no-such-command"))), 127);
    ASSERT_CONTAINS(hpc_last_error(), "command not found");
    ck_assert_int_eq(run_to_end(OPEN(.command = WORDS("/dev/null"))), 126);
    ck_assert_int_eq(run_to_end(OPEN(.command = WORDS("sh", "-c", "kill -9 $$"))), 137);
}

TEST(held_command_never_runs_once_closed)
{
    int ends[2];
    char byte;
    ck_assert_int_eq(pipe(ends), 0);
    hpc_target_close(OPEN(.command = WORDS("echo"), .stdout_fd = ends[1]));
    close(ends[1]);
    ck_assert_int_eq(read(ends[0], &byte, 1), 0);
}

TEST(close_in_a_forked_child_leaves_the_command)
{
    hpc_target *target = OPEN(.command = WORDS("true"));
    const int child = fork();
    if (child == 0) {
        hpc_target_close(target);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    ck_assert_int_eq(run_to_end(target), 0);
}

TEST(environment_is_added_and_raised_limits_are_not_passed_on)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 77;
    setrlimit(RLIMIT_NOFILE, &limit);
    ck_assert(hpci_raise_descriptor_limit());
    setenv("OLD", "old", 1);
    setenv("OLDER", "kept", 1);
    const char *test = "test \"$OLD $OLDER $HPC_TARGET $(ulimit -n)\" = \"new kept $$ 77\"";
    ck_assert_int_eq(
        run_to_end(OPEN(.command = WORDS("sh", "-c", test), .environment = WORDS("OLD=new"))), 0);
}

TEST(processes_end_when_the_last_does)
{
    const int first = start_sleeper();
    const int second = start_sleeper();
    hpc_target *target = OPEN(.pids = (int[]){second, first, second}, .pid_count = 3);
    const int *pids;
    ck_assert_uint_eq(hpc_target_processes(target, &pids), 2);
    ck_assert(hpci_target_contains(target, first) && !hpci_target_contains(target, getpid()));
    end_sleeper(first);
    ck_assert_int_eq(hpc_target_wait(target, 20), 0);
    kill(second, SIGKILL); /* a zombie has ended too */
    ck_assert_int_eq(run_to_end(target), 0);
    ck_assert_ptr_null(OPEN(.pids = &second, .pid_count = 1));
    ASSERT_CONTAINS(hpc_last_error(), "already ended");
}

static void *wait_at(void *barrier)
{
    pthread_barrier_wait(barrier);
    return NULL;
}

TEST(threads_are_listed_and_watched)
{
    pthread_barrier_t barrier;
    pthread_t thread;
    struct hpci_task *tasks;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, wait_at, &barrier);
    hpc_target *self = hpc_target_open(NULL);
    ck_assert_int_eq(hpci_target_tasks(self, &tasks), 2);
    const int tid = tasks[tasks[0].tid == getpid()].tid;
    free(tasks);
    hpc_target_close(self);

    ck_assert_ptr_null(OPEN(.pids = &tid, .pid_count = 1));
    ASSERT_CONTAINS(hpc_last_error(), "is a thread of process");
    hpc_target *target = OPEN(.tids = &tid, .tid_count = 1);
    ck_assert_int_eq(hpci_target_tasks(target, &tasks), 1);
    ck_assert(tasks[0].tid == tid && tasks[0].pid == getpid());
    free(tasks);
    ck_assert_int_eq(hpc_target_wait(target, 30), 0);
    wait_at(&barrier);
    ck_assert_int_eq(run_to_end(target), 0);
    pthread_join(thread, NULL);
}

TEST(only_later_children_are_covered)
{
    const int older = start_sleeper();
    usleep(30000); /* start times are kept in ticks of 10 ms */
    hpc_target *target = hpc_target_open(NULL);
    const int younger = start_sleeper();
    ck_assert(hpci_target_contains(target, younger));
    ck_assert(!hpci_target_contains(target, older) && !hpci_target_contains(target, getppid()));
    end_sleeper(older);
    end_sleeper(younger);
    hpc_target_close(target);
}

TEST(cpus_do_not_depend_on_affinity)
{
    cpu_set_t only;
    const int here = sched_getcpu();
    CPU_ZERO(&only);
    CPU_SET(here, &only);
    sched_setaffinity(0, sizeof only, &only);
    hpc_target *all = OPEN(.cpus = "all", .command = WORDS("true"));
    const int *cpus;
    const size_t count = hpci_target_cpus(all, &cpus);
    ck_assert_uint_eq(count, sysconf(_SC_NPROCESSORS_ONLN));
    ck_assert_str_eq(hpc_target_name(all), "all CPUs during true");
    for (size_t i = 0; i < count; i++) {
        char text[16];
        snprintf(text, sizeof text, "%d", cpus[i]);
        hpc_target *one = OPEN(.cpus = text);
        ck_assert_int_eq(hpci_target_contains(one, getpid()), cpus[i] == here);
        hpc_target_close(one);
    }
    ck_assert_int_eq(run_to_end(all), 0);
}

TEST(cgroup_covers_its_members)
{
    hpc_target *root = OPEN(.cgroup = "/");
    char directory[512];
    char members[600];
    if (!root)
        SKIP("no cgroup hierarchy is mounted");
    ck_assert(hpci_target_contains(root, getpid()));
    snprintf(directory, sizeof directory, "%s/libhpc-test-%d", root->cgroup.directory, getpid());
    hpc_target_close(root);
    ck_assert_ptr_null(OPEN(.cgroup = "/../../.."));
    if (mkdir(directory, 0755) < 0)
        SKIP("this user cannot make a cgroup");
    const int member = start_sleeper();
    snprintf(members, sizeof members, "%s/cgroup.procs", directory);
    FILE *file = fopen(members, "w");
    fprintf(file, "%d\n", member);
    const bool moved = fclose(file) == 0;
    hpc_target *target = OPEN(.cgroup = directory);
    const bool right = target && hpci_target_cgroup_fd(target) >= 0 &&
                       hpci_target_contains(target, member) == moved &&
                       !hpci_target_contains(target, getpid());
    hpc_target_close(target);
    end_sleeper(member);
    rmdir(directory);
    ck_assert(right);
}

TEST(kinds_do_not_mix)
{
    ck_assert_ptr_null(OPEN(.pids = (int[]){1}, .pid_count = 1, .cpus = "all"));
    ck_assert_int_eq(errno, EINVAL);
    ck_assert_ptr_null(OPEN(.command = (const char *const[]){NULL}));
    ck_assert_ptr_null(OPEN(.cpus = ""));
}
