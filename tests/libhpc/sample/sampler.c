/* The public sampler on the real kernel, with events whose counts are known. */
#include "base/clock.h"
#include "kernel/sysfs.h"
#include "tests/support/unit.h"

#include <dirent.h>
#include <errno.h>
#include <hpc/sampler.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define NEED_PERF()                                                                                \
    if (geteuid() != 0 && hpci_sysfs_number(3, "/proc/sys/kernel/perf_event_paranoid") > 2)        \
    SKIP("the kernel refuses an ordinary user")

static volatile int calls;

__attribute__((noinline)) static void watched(void)
{
    calls++;
}

static void call_watched(int times)
{
    while (times-- > 0)
        watched();
}

static hpc_sampler *open_breakpoint(struct hpc_sampler_opts opts)
{
    char event[64];

    opts.size = sizeof opts;
    snprintf(event, sizeof event, "mem:%#lx:x", (unsigned long)watched);
    hpc_sampler *sampler = hpc_sampler_open(event, &opts);
    ck_assert_msg(sampler, "%s", hpc_last_error());
    return sampler;
}

static uint64_t count_records(hpc_sampler *sampler, uint32_t type)
{
    const struct hpc_record *record;
    uint64_t count = 0;

    while (hpc_sampler_next(sampler, &record, 0) > 0)
        count += record->kind == type;
    return count;
}

TEST(sampler_takes_one_sample_a_period_and_none_while_stopped)
{
    NEED_PERF();
    hpc_sampler *sampler = open_breakpoint((struct hpc_sampler_opts){.period = 10});
    const struct hpc_record *record;
    uint64_t last_time = hpci_now();

    for (int span = 0; span < 2; span++) {
        call_watched(70);
        ASSERT_OK(hpc_sampler_start(sampler));
        call_watched(505);
        ASSERT_OK(hpc_sampler_stop(sampler));
    }
    for (int i = 0; i < 101; i++) {
        ck_assert_int_eq(hpc_sampler_next(sampler, &record, 0), 1);
        ck_assert_uint_eq(record->sample->address, (uintptr_t)watched);
        ck_assert_uint_eq(record->sample->period, 10);
        ck_assert_int_eq(record->tid, (int)syscall(SYS_gettid));
        ck_assert(record->time >= last_time && record->time <= hpci_now());
        last_time = record->time;
    }
    ck_assert_int_eq(hpc_sampler_next(sampler, &record, 1), 0);
    ck_assert_uint_eq(hpc_sampler_status(sampler)->events, 1010);
    ck_assert_uint_eq(hpc_sampler_status(sampler)->samples, 101);
    hpc_sampler_close(sampler);
}

TEST(sampler_copies_the_stack_from_the_stack_pointer)
{
    NEED_PERF();
    hpc_sampler *sampler = open_breakpoint((struct hpc_sampler_opts){.flags = HPC_SAMPLER_STACK});
    const struct hpc_record *record;
    const uintptr_t frame = (uintptr_t)__builtin_frame_address(0);

    hpc_sampler_start(sampler);
    watched();
    hpc_sampler_stop(sampler);
    ck_assert_int_eq(hpc_sampler_next(sampler, &record, 0), 1);
    const struct hpc_sample *sample = record->sample;
    bool is_x86 = sample->register_count == 17;
    uint64_t stack_pointer = sample->registers[is_x86 ? 7 : 31];
    ck_assert_uint_eq(sample->registers[is_x86 ? 16 : 32], (uintptr_t)watched);
    ck_assert_uint_eq(sample->registers[is_x86 ? 6 : 29], frame);
    ck_assert_uint_ge(stack_pointer + sample->stack_bytes, frame + 16);
    ck_assert_mem_eq((const char *)sample->stack + (frame - stack_pointer), (void *)frame, 16);
    hpc_sampler_close(sampler);
}

TEST(sampler_counts_what_did_not_fit)
{
    NEED_PERF();
    hpc_sampler *sampler = open_breakpoint((struct hpc_sampler_opts){.buffer_bytes = 1});

    hpc_sampler_start(sampler);
    call_watched(5000);
    uint64_t kept = count_records(sampler, HPC_RECORD_SAMPLE);
    call_watched(1);
    kept += count_records(sampler, HPC_RECORD_SAMPLE);
    ck_assert_uint_lt(kept, 5000);
    ck_assert_uint_eq(kept + hpc_sampler_status(sampler)->lost_samples, 5001);
    hpc_sampler_close(sampler);
}

static void *map_code(void *unused)
{
    (void)unused;
    return mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static bool holds(const struct hpc_record *record, uintptr_t address)
{
    return record->mapping && address - record->mapping->start < record->mapping->length;
}

TEST(sampler_reports_old_mappings_and_those_of_other_threads_while_stopped)
{
    NEED_PERF();
    hpc_sampler *sampler =
        open_breakpoint((struct hpc_sampler_opts){.flags = HPC_SAMPLER_MAPPINGS});
    const struct hpc_record *record;
    int old = 0, young = 0;
    pthread_t thread;
    void *code;

    pthread_create(&thread, NULL, map_code, NULL);
    pthread_join(thread, &code);
    while (hpc_sampler_next(sampler, &record, 0) > 0) {
        old += holds(record, (uintptr_t)watched) && record->mapping->path[0] == '/';
        young += holds(record, (uintptr_t)code) && strcmp(record->mapping->path, "//anon") == 0;
    }
    ck_assert_int_eq(old, 1);
    ck_assert_int_eq(young, 1);
    hpc_sampler_close(sampler);
}

TEST(sampler_reports_each_sleep_as_a_block)
{
    NEED_PERF();
    hpc_sampler *sampler =
        open_breakpoint((struct hpc_sampler_opts){.flags = HPC_SAMPLER_SWITCHES});

    hpc_sampler_start(sampler);
    for (int i = 0; i < 20; i++)
        usleep(2000);
    hpc_sampler_stop(sampler);
    uint64_t blocks = count_records(sampler, HPC_RECORD_BLOCKED);
    ck_assert_msg(blocks >= 15 && blocks <= 25, "%lu blocks", (unsigned long)blocks);
    hpc_sampler_close(sampler);
}

TEST(sampler_reports_switches_without_their_stacks_if_asked)
{
    NEED_PERF();
    hpc_sampler *sampler = open_breakpoint(
        (struct hpc_sampler_opts){.flags = HPC_SAMPLER_SWITCHES | HPC_SAMPLER_NO_SWITCH_STACKS});
    const struct hpc_record *record;
    uint64_t blocks = 0;

    hpc_sampler_start(sampler);
    for (int i = 0; i < 5; i++)
        usleep(2000);
    hpc_sampler_stop(sampler);
    while (hpc_sampler_next(sampler, &record, 0) > 0) {
        ck_assert_uint_ne(record->kind, HPC_RECORD_SWITCH_STACK);
        blocks += record->kind == HPC_RECORD_BLOCKED;
    }
    ck_assert_uint_gt(blocks, 0);
    ck_assert(!(hpc_sampler_status(sampler)->traits & HPC_SAMPLER_HAS_SWITCH_STACKS));
    hpc_sampler_close(sampler);
}

TEST(sampler_is_untouched_by_a_forked_child)
{
    NEED_PERF();
    hpc_sampler *sampler = open_breakpoint((struct hpc_sampler_opts){0});
    const struct hpc_record *record;
    int status = -1;

    hpc_sampler_start(sampler);
    call_watched(3);
    if (fork() == 0) {
        bool refused = hpc_sampler_stop(sampler) == -EPERM && !hpc_sampler_status(sampler) &&
                       hpc_sampler_next(sampler, &record, 0) == -EPERM;
        hpc_sampler_close(sampler);
        _exit(!refused);
    }
    wait(&status);
    call_watched(4);
    ck_assert_int_eq(status, 0);
    ck_assert_uint_eq(count_records(sampler, HPC_RECORD_SAMPLE), 7);
    hpc_sampler_close(sampler);
}

static void *wait_then_call(void *go)
{
    pthread_barrier_wait(go);
    call_watched(10);
    return NULL;
}

enum {
    LATECOMERS = 200
};

static void *start_threads(void *go)
{
    pthread_t threads[LATECOMERS];

    for (size_t i = 0; i < LATECOMERS; i++)
        pthread_create(&threads[i], NULL, wait_then_call, go);
    for (size_t i = 0; i < LATECOMERS; i++)
        pthread_join(threads[i], NULL);
    return NULL;
}

/* A thread that starts in the microseconds in which its parent gets its events may be missed, or
 * sampled twice; the kernel offers no way to close that gap. */
TEST(sampler_covers_threads_that_start_during_the_open_once_each)
{
    NEED_PERF();
    hpc_target *self = hpc_target_open(NULL);
    pthread_barrier_t go;
    pthread_t starter;

    pthread_barrier_init(&go, NULL, LATECOMERS + 1);
    pthread_create(&starter, NULL, start_threads, &go);
    hpc_sampler *sampler = open_breakpoint((struct hpc_sampler_opts){.target = self});
    hpc_sampler_start(sampler);
    pthread_barrier_wait(&go);
    pthread_join(starter, NULL);
    uint64_t samples = count_records(sampler, HPC_RECORD_SAMPLE);
    ck_assert_msg(samples >= 1950 && samples <= 2050, "%lu samples", (unsigned long)samples);
    hpc_sampler_close(sampler);
    hpc_target_close(self);
}

static int open_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;

    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

static void cycle(int times)
{
    struct hpc_sampler_opts opts = {.size = sizeof opts, .buffer_bytes = 1};

    while (times-- > 0) {
        hpc_sampler *sampler = hpc_sampler_open("page-faults", &opts);
        if (!sampler || (times % 10 == 0 && hpc_sampler_open("resident-memory", &opts)))
            ck_abort_msg("%s", hpc_last_error());
        hpc_sampler_close(sampler);
    }
}

/* tests/shikari/record/limits.sh runs it with 10,000 cycles. */
TEST(sampler_leaks_nothing)
{
    NEED_PERF();
    const char *asked = getenv("SAMPLER_CYCLES");
    int cycles = asked ? (int)strtol(asked, NULL, 10) : 300;

    cycle(10);
    int descriptors = open_descriptors();
    size_t heap = mallinfo2().uordblks;

    cycle(cycles);
    ck_assert_int_eq(open_descriptors(), descriptors);
    /* The allocator's caches count as in use; the smallest leak would be 32 bytes a cycle. */
    ck_assert_uint_lt(mallinfo2().uordblks, heap + 100000);
}

static const struct {
    const char *event;
    struct hpc_sampler_opts opts;
    const char *message;
} refusals[] = {
    {"cpu-clock", {.period = 100}, "nanoseconds"},
    {"page-faults", {.period = 10, .frequency = 10}, "choose one"},
    {"page-faults", {.period = UINT64_MAX}, "too long"},
    {"page-faults", {.flags = 1U << 20}, "newer"},
    {"page-faults", {.stack_bytes = 70000}, "65528"},
    {"page-faults",
     {.flags = HPC_SAMPLER_STACK, .stack_bytes = 65528, .buffer_bytes = 1},
     "larger"},
    {"page-faults", {.filter = "pid == 1"}, "no tracepoint"},
    {"page-fault", {.size = 0}, "page-faults"},
    {"resident-memory", {.size = 0}, "monster"},
};

TEST_EACH(sampler_refuses_with_a_cure, sizeof refusals / sizeof *refusals)
{
    struct hpc_sampler_opts opts = refusals[_i].opts;

    opts.size = sizeof opts;
    ck_assert_ptr_null(hpc_sampler_open(refusals[_i].event, &opts));
    ASSERT_CONTAINS(hpc_last_error(), refusals[_i].message);
}
