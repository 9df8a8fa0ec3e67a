/* Neither memory nor descriptors grow with use. */
#include "tests/unit/unit.h"

#include <dirent.h>
#include <hpc/hpc.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>

static size_t open_descriptors(void)
{
    size_t count = 0;
    DIR *directory = opendir("/proc/self/fd");
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

/* Under a sanitizer the heap reads as empty, and its own leak check takes over. */
static void assert_steady(int (*cycle)(void), int times)
{
    int failures = 0;
    for (int i = 0; i < 20; i++)
        failures += cycle() < 0;
    const size_t descriptors = open_descriptors();
    const size_t memory = mallinfo2().uordblks;
    for (int i = 0; i < times; i++)
        failures += cycle() < 0;
    ck_assert_uint_le(mallinfo2().uordblks, memory + 8192);
    ck_assert_uint_eq(open_descriptors(), descriptors);
    ck_assert_msg(failures == 0, "%s", hpc_last_error());
}

static int listen_once(void)
{
    hpc_target *target = hpc_target_open(NULL);
    hpc_listener *listener = target ? hpc_listener_open(target, NULL) : NULL;
    const int result = listener ? 0 : -1;
    hpc_listener_close(listener);
    hpc_target_close(target);
    return result;
}

TEST(targets_and_listeners_leak_nothing)
{
    assert_steady(listen_once, 10000);
}

static int hold_once(void)
{
    const struct hpc_target_opts opts = {.size = sizeof opts,
                                         .command = (const char *const[]){"true", NULL}};
    hpc_target *target = hpc_target_open(&opts);
    const int result = target ? 0 : -1;
    hpc_target_close(target);
    return result;
}

TEST(commands_leak_nothing)
{
    assert_steady(hold_once, 100);
}

static hpc_listener *beat_listener;

/* A new label is always sent. */
static int beat_once(void)
{
    static unsigned turn;
    const struct hpc_request *request;
    if (hpc_remote_heartbeat(turn++ % 2 ? "odd" : "even") < 0)
        return -1;
    return hpc_listener_next(beat_listener, &request, 0) - 1;
}

TEST(requests_leak_nothing)
{
    const struct hpc_listener_opts opts = {.size = sizeof opts, .flags = HPC_LISTENER_HEARTBEATS};
    unshare(CLONE_NEWNET); /* away from other tests' system-wide tools, if there can be any */
    hpc_target *target = hpc_target_open(NULL);
    beat_listener = hpc_listener_open(target, &opts);
    assert_steady(beat_once, 10000);
    hpc_listener_close(beat_listener);
    hpc_target_close(target);
}

static int run_region(void)
{
    return hpc_region_begin("a") | hpc_region_end("a");
}

static void *run_region_on_thread(void *result)
{
    *(int *)result = run_region();
    return NULL;
}

static int run_thread(void)
{
    pthread_t thread;
    int result = -1;
    if (pthread_create(&thread, NULL, run_region_on_thread, &result) == 0)
        pthread_join(thread, NULL);
    hpc_region_report_free(hpc_region_report_take());
    return result;
}

TEST(regions_grow_with_neither_calls_nor_threads)
{
    const struct hpc_region_opts opts = {
        .size = sizeof opts, .what = "page-faults", .flags = HPC_REGION_NO_EXIT_REPORT};
    ASSERT_OK(hpc_region_configure(&opts));
    assert_steady(run_region, 100000);
    assert_steady(run_thread, 2000);
}
