/* Simulated counter sets and regions on the calling thread. */
#include "simulate/in_process.h"
#include "tests/support/counting.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef HAVE_SIMULATOR

/* What a call of libhpc may add to a span. */
enum {
    SLACK = 10
};

#define RUN(instructions)                                                                          \
    __asm__ volatile("mov $" #instructions "/2, %%ecx; 1: dec %%ecx; jnz 1b" : : : "ecx", "cc")

#define ASSERT_ABOUT(value, least, calls)                                                          \
    ck_assert_msg((value) >= (least) && (value) <= (least) + (calls)*SLACK, "%.0f is not %d",      \
                  (value), (least))

/* A sanitizer's checks would be counted. */
#define UNCHECKED __attribute__((noinline)) HPCI_UNSANITIZED

static hpc_counters *open_simulated(const char *what)
{
    return open_set(
        what, (struct hpc_counters_opts){.flags = HPC_COUNTERS_SIMULATE, .model = "reference"});
}

UNCHECKED static void count_1000(hpc_counters *set)
{
    hpc_counters_start(set);
    RUN(1000);
    hpc_counters_stop(set);
    __asm__ volatile(""); /* no tail call, whose epilogue would be in the span */
}

TEST(a_bracket_is_exact_and_repeats)
{
    hpc_counters *set = open_simulated("instructions,branches,half=instructions/2");
    count_1000(set);
    const struct hpc_value first = value_at(set, 0);
    ASSERT_ABOUT(first.value, 1000, 1);
    ASSERT_ABOUT(value_at(set, 1).value, 500, 1);
    ck_assert_uint_eq(first.flags, HPC_VALUE_SIMULATED);
    ck_assert_uint_eq(value_at(set, 2).flags, HPC_VALUE_SIMULATED);
    ck_assert_uint_eq(hpc_counters_column(set, 2)->flags, HPC_VALUE_SIMULATED);
    ck_assert_str_eq(hpc_counters_model(set), "reference");
    RUN(5000);
    ASSERT_OK(hpc_counters_release(set));
    count_1000(set);
    ck_assert_uint_eq(value_at(set, 0).raw, 2 * first.raw);
    hpc_counters_close(set);
}

UNCHECKED static void call_everything(hpc_counters *outer, FILE *stream)
{
    static const struct hpc_counters_opts opts = {
        .size = sizeof opts, .flags = HPC_COUNTERS_SIMULATE | HPC_COUNTERS_TARE};
    struct hpc_value value;
    hpc_counters_start(outer);
    hpc_counters *inner = hpc_counters_open("cpi", &opts);
    hpc_counters_start(inner);
    hpc_region_begin("first");
    hpc_counters_read(outer, &value, 1);
    hpc_counters_print(outer, stream);
    hpc_counters_seconds(outer);
    hpc_remote_mark("mark");
    hpc_remote_heartbeat("beat");
    hpc_region_end("first");
    hpc_counters_close(inner);
    RUN(1000);
    hpc_counters_stop(outer);
}

TEST(the_librarys_own_work_is_left_out)
{
    setenv("HPC_SIMULATE", "1", 1);
    setenv("HPC_OUTPUT", "/dev/null", 1);
    hpc_counters *set = open_simulated("instructions");
    FILE *stream = fopen("/dev/null", "w");
    call_everything(set, stream);
    ASSERT_ABOUT(value_at(set, 0).value, 1000, 11);
    fclose(stream);
    hpc_counters_close(set);
}

UNCHECKED static void nest_regions(int number)
{
    (void)number;
    hpc_region_begin("outer");
    RUN(1000);
    hpc_region_begin("inner");
    RUN(4000);
    hpc_region_end("inner");
    RUN(1000);
    hpc_region_end("outer");
}

TEST(regions_nest_on_each_thread)
{
    setenv("HPC_SIMULATE", "1", 1);
    ASSERT_OK(hpc_region_configure(&(struct hpc_region_opts){.size = sizeof(struct hpc_region_opts),
                                                             .what = "instructions",
                                                             .flags = HPC_REGION_NO_EXIT_REPORT}));
    on_threads(4, nest_regions);
    ASSERT_ABOUT(row_of("inner")->inclusive[1].value, 4 * 4000, 4);
    ASSERT_ABOUT(row_of("outer")->exclusive[1].value, 4 * 2000, 8);
    ck_assert_double_eq(row_of("outer")->minimum[1].value, row_of("outer")->maximum[1].value);
}

UNCHECKED static void read_lines(hpc_counters *set, const volatile char *bytes, size_t size)
{
    hpc_counters_clear(set);
    hpc_counters_start(set);
    for (size_t at = 0; at < size; at += 64)
        (void)bytes[at];
    hpc_counters_stop(set);
}

TEST(misses_follow_the_models_sizes)
{
    enum {
        LINES = 4096 /* too many for the first level, but not for the second */
    };
    static char bytes[LINES * 64];
    hpc_counters *set =
        open_simulated("l1-misses,llc-misses,memory-read-bytes,read-bandwidth,cycles");
    read_lines(set, bytes, sizeof bytes);
    ASSERT_ABOUT(value_at(set, 1).value, LINES, 1);
    ck_assert_double_eq(value_at(set, 2).value, 64 * value_at(set, 1).value);
    ck_assert_double_eq_tol(value_at(set, 3).value,
                            value_at(set, 2).value * 3e9 / value_at(set, 4).value, 1);
    read_lines(set, bytes, sizeof bytes);
    ASSERT_ABOUT(value_at(set, 0).value, LINES, 1);
    ck_assert_double_eq(value_at(set, 1).value, 0);
    hpc_counters_close(set);
}

TEST(a_process_keeps_its_first_model)
{
    hpc_counters *first = open_simulated("instructions");
    hpc_counters *second =
        open_set("l1-misses",
                 (struct hpc_counters_opts){.flags = HPC_COUNTERS_SIMULATE, .model = "l1=1k/2"});
    ck_assert_str_eq(hpc_counters_model(second), "reference");
    ck_assert(has_note(second, "keeps the first"));
    hpc_counters_close(second);
    hpc_counters_close(first);
}

static void ignore(int number)
{
    (void)number;
}

TEST(a_thread_that_leaves_the_simulator_has_no_values)
{
    hpc_counters *set = open_simulated("instructions");
    signal(SIGTRAP, ignore);
    hpc_counters_start(set);
    __asm__ volatile("pushf; pushf; orl $0x100, (%%rsp); popf; popf" : : : "cc", "memory");
    hpc_counters_stop(set);
    ck_assert(isnan(value_at(set, 0).value));
    ck_assert(has_note(set, "single-steps"));
    hpc_counters_close(set);
}

static hpc_counters *shared_set;

static void start_foreign_set(int number)
{
    (void)number;
    ck_assert_int_eq(hpc_counters_start(shared_set), -EPERM);
}

TEST(another_thread_cannot_start_the_set)
{
    shared_set = open_simulated("instructions");
    on_threads(1, start_foreign_set);
    hpc_counters_close(shared_set);
}

TEST(a_child_forked_in_a_bracket_counts_by_itself)
{
    hpc_counters *set = open_simulated("instructions");
    int status = 0;
    hpc_counters_start(set);
    if (fork() == 0) {
        hpc_counters *own = open_simulated("instructions");
        count_1000(own);
        _exit(value_at(own, 0).value >= 1000 && value_at(own, 0).value <= 1000 + SLACK ? 0 : 1);
    }
    wait(&status);
    hpc_counters_stop(set);
    ck_assert_int_eq(status, 0);
    hpc_counters_close(set);
}

TEST(a_command_takes_one_set_and_needs_no_collector)
{
    hpc_target *target =
        open_target((struct hpc_target_opts){.command = (const char *[]){"true", NULL}});
    const struct hpc_counters_opts opts = {
        .size = sizeof opts, .target = target, .flags = HPC_COUNTERS_SIMULATE};
    hpc_counters_close(open_set("cpi", opts));
    hpc_counters *set = open_set("instructions", opts);
    ck_assert_ptr_null(hpc_counters_open("cpi", &opts));
    ck_assert_int_eq(errno, EBUSY);
    ASSERT_OK(hpc_counters_start(set));
    ASSERT_OK(hpc_target_launch(target));
    ck_assert_int_eq(hpc_target_wait(target, -1), 1);
    ck_assert_double_gt(value_at(set, 0).value, 100);
    ck_assert_uint_eq(value_at(set, 0).flags, HPC_VALUE_SIMULATED);
    hpc_counters_close(set);
    hpc_target_close(target);
}

#else

TEST(a_build_without_the_simulator_says_why)
{
    const struct hpc_counters_opts opts = {.size = sizeof opts, .flags = HPC_COUNTERS_SIMULATE};
    ck_assert_ptr_null(hpc_counters_open("instructions", &opts));
    ck_assert_int_eq(errno, ENOTSUP);
    SKIP("the simulator is not built");
}

#endif
