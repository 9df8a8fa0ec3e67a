/* Neither memory nor descriptors grow with use. */
#include "tests/support/unit.h"

#include <dirent.h>
#include <hpc/hpc.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static size_t open_descriptors(void)
{
    size_t count = 0;
    DIR *directory = opendir("/proc/self/fd");
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

/* A ring outlives its descriptor. */
static size_t mapped_rings(void)
{
    char line[256];
    size_t count = 0;
    FILE *maps = fopen("/proc/self/maps", "re");
    while (fgets(line, sizeof line, maps))
        count += strstr(line, "[perf_event]") != NULL;
    fclose(maps);
    return count;
}

static void run_cycles(int (*cycle)(void), int times)
{
    for (int i = 0; i < times; i++)
        if (cycle() < 0)
            ck_abort_msg("cycle %d: %s", i, hpc_last_error());
}

/* The thread's cache of small blocks counts as in use, so it is filled first. */
static size_t heap_in_use(void)
{
    void *volatile blocks[16];
    for (size_t size = 24; size <= 1032; size += 16) {
        for (size_t i = 0; i < 16; i++)
            blocks[i] = malloc(size);
        for (size_t i = 0; i < 16; i++)
            free(blocks[i]);
    }
    return mallinfo2().uordblks;
}

/* Under a sanitizer the heap reads as empty, and its own leak check needs few cycles. */
static void assert_steady(int (*cycle)(void), int times)
{
    const char *sanitizer = getenv("SANITIZE");
    run_cycles(cycle, 20);
    const size_t descriptors = open_descriptors(), rings = mapped_rings();
    const size_t memory = heap_in_use();
    run_cycles(cycle, sanitizer && *sanitizer ? 100 : times);
    ck_assert_uint_le(heap_in_use(), memory + 8192);
    ck_assert_uint_eq(open_descriptors(), descriptors);
    ck_assert_uint_eq(mapped_rings(), rings);
}

/* For what takes milliseconds. `make check-leaks` asks for 10,000. */
static int slow_cycles(void)
{
    const char *asked = getenv("LEAK_CYCLES");
    return asked ? (int)strtol(asked, NULL, 10) : 400;
}

#define OPTS(kind, ...)                                                                            \
    (&(struct hpc_##kind##_opts){.size = sizeof(struct hpc_##kind##_opts), __VA_ARGS__})

static int collect_once(void)
{
    const struct hpc_row *row;
    hpc_collector *collector = hpc_collector_open("user-time,half=user-time/2", NULL,
                                                  OPTS(collector, .interval_ns = 1000000000));
    const bool has_row = collector && hpc_collector_start(collector, "label") == 0 &&
                         hpc_collector_mark(collector, "mark") == 0 &&
                         hpc_collector_stop(collector) == 0 &&
                         hpc_collector_next(collector, &row, -1) == 1;
    hpc_collector_close(collector); /* with a row still waiting */
    return has_row ? 0 : -1;
}

static int compile_once(void)
{
    static const char *const inputs[] = {"cycles", "instructions"};
    hpc_formula *formula = hpc_formula_compile("cpi,x=max(cycles,2)",
                                               OPTS(formula, .inputs = inputs, .input_count = 2));
    const int result = formula ? 0 : -1;
    hpc_formula_free(formula);
    return result;
}

static int list_once(void)
{
    hpc_catalog *catalog = hpc_catalog_open("user-time", NULL);
    const bool works =
        catalog && hpc_catalog_next(catalog) && hpc_catalog_check(catalog, "user-time") == 0;
    hpc_catalog_close(catalog);
    return works ? 0 : -1;
}

static int describe_once(void)
{
    const struct hpc_machine *machine = hpc_machine_describe();
    const int result = machine ? 0 : -1;
    hpc_machine_free(machine);
    return result;
}

static int report_once(void)
{
    hpc_region_report *report = hpc_region_report_take();
    const bool has_row = report && hpc_region_report_row(report, 0);
    hpc_region_report_free(report);
    return has_row ? 0 : -1;
}

/* Counter sets and samplers have their own tests, beside their others. */
TEST(collectors_leak_nothing)
{
    assert_steady(collect_once, slow_cycles());
}

TEST(formulas_leak_nothing)
{
    assert_steady(compile_once, 10000);
}

TEST(catalogs_leak_nothing)
{
    assert_steady(list_once, slow_cycles());
}

TEST(machines_leak_nothing)
{
    assert_steady(describe_once, slow_cycles());
}

static hpc_target *self;

/* Each fails as late as it can, with part of its work done. */
static int fail_each_open(void)
{
    const int pids[] = {getpid(), INT_MAX};
    const bool opened =
        hpc_counters_open("user-time,page-faults,mem:1/8:w", NULL) ||
        hpc_counters_open("user-time,x=user-time/(", NULL) ||
        hpc_collector_open("user-time", NULL,
                           OPTS(collector, .every_event = "user-time", .every_count = 1)) ||
        hpc_sampler_open("page-faults", OPTS(sampler, .flags = HPC_SAMPLER_STACK,
                                             .stack_bytes = 65528, .buffer_bytes = 1)) ||
        hpc_target_open(OPTS(target, .pids = pids, .pid_count = 2)) ||
        hpc_target_open(OPTS(target, .cpus = "0,65535")) ||
        hpc_listener_open(self, OPTS(listener, .flags = 1U << 31)) ||
        hpc_catalog_open(NULL, OPTS(catalog, .shortcut_file = "/proc/self/status")) ||
        hpc_formula_compile("x=1,y=x+y", NULL);
    return opened ? -1 : 0;
}

TEST(failed_opens_leak_nothing)
{
    self = hpc_target_open(NULL);
    assert_steady(fail_each_open, slow_cycles());
    hpc_target_close(self);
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
    assert_steady(hold_once, slow_cycles());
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
    assert_steady(report_once, 10000);
}
