/* Checks of how counts are taken, whatever the event: multiplexing, reads and sampling. */
#include "base/clock.h"
#include "base/file.h"
#include "cli/exit.h"
#include "monster/selftest/loops.h"
#include "monster/selftest/selftest.h"

#include <hpc/sampler.h>
#include <math.h>
#include <string.h>

enum {
    COPIES = 40, /* more than any core has counters */
    READS = 200,
    STEPS_BETWEEN_READS = 20000,
    SAMPLED_STEPS = 12000000,
    PERIOD = 1000003,
};

static const char user_reads[] = "user-space reads";

static struct result judged(double expected, double low, double high, double measured,
                            const char *reason)
{
    const struct range range = {expected, low * expected, high * expected};

    return (struct result){.range = range,
                           .measured = measured,
                           .verdict = selftest_judge(range, measured),
                           .reason = reason};
}

/* An absent value is the furthest of all. */
static double further(double expected, double a, double b)
{
    return isnan(a) || fabs(a - expected) > fabs(b - expected) ? a : b;
}

static hpc_counters *open_copies(const struct selftest *test)
{
    struct hpci_buffer what = {0};

    for (int i = 0; i < COPIES; i++)
        hpci_buffer_printf(&what, "%sinstructions/name=copy%d/u", i ? "," : "", i);
    or_die(hpci_buffer_status(&what));
    hpc_counters *const set = selftest_open(test, what.data);
    hpci_buffer_free(&what);
    return set;
}

static struct result try_multiplexing(const struct selftest *test)
{
    hpc_counters *const set = open_copies(test);
    struct hpc_value values[COPIES];
    uint32_t flags = 0;

    if (!set)
        return (struct result){.reason = selftest_cause()};
    const double expected =
        LOOP_INSTRUCTIONS * selftest_count(set, &test->workloads[INTEGERS], HPCI_SECOND / 2);
    double worst = expected;
    for (int64_t i = or_die(hpc_counters_read(set, values, COPIES)); i-- > 0;) {
        worst = further(expected, worst, values[i].value);
        flags |= values[i].flags;
    }
    hpc_counters_close(set);
    if (!(flags & HPC_VALUE_ESTIMATED) && fabs(worst / expected - 1) < 0.01)
        return (struct result){.reason = "the events did not have to take turns"};
    return judged(expected, 0.8, 1.2, worst,
                  "this is the worst of 40 estimates of instructions, which assume an even speed; "
                  "the clock rate and a sibling thread vary it");
}

/* The read() calls that this thread has made, or -1. */
static long long count_read_calls(void)
{
    struct hpci_buffer text = {0};

    hpci_read_file("/proc/thread-self/io", 4096, &text);
    const char *const field = strstr(hpci_buffer_string(&text), "syscr:");
    const long long calls = field ? strtoll(field + strlen("syscr:"), NULL, 10) : -1;
    hpci_buffer_free(&text);
    return calls;
}

static double worst_step(hpc_counters *set, double expected)
{
    struct hpc_value before, after;
    double worst = expected;

    or_die(hpc_counters_start(set));
    or_die(hpc_counters_read(set, &before, 1));
    for (int i = 0; i < READS; i++, before = after) {
        loop_integers(STEPS_BETWEEN_READS);
        or_die(hpc_counters_read(set, &after, 1));
        worst = further(expected, worst, after.value - before.value);
    }
    or_die(hpc_counters_stop(set));
    return after.flags & HPC_VALUE_ESTIMATED ? NAN : worst;
}

/* The library picks the way to read, and only the absence of system calls tells which. */
static struct result try_reads(const struct selftest *test)
{
    const double expected = LOOP_INSTRUCTIONS * STEPS_BETWEEN_READS;
    hpc_counters *const set = selftest_open(test, "instructions:u");

    if (!set)
        return (struct result){.reason = selftest_cause()};
    const long long calls = count_read_calls();
    const double worst = worst_step(set, expected);
    const bool is_in_user_space = calls >= 0 && count_read_calls() - calls < READS / 2;
    hpc_counters_close(set);
    if (isnan(worst))
        return (struct result){.reason = "other programs hold the counters"};
    struct result result = judged(expected, 0.99, 1.05, worst,
                                  "this is the worst of 200 differences between reads, each of "
                                  "which includes the instructions of one read");
    result.name = is_in_user_space && !test->simulates ? user_reads : NULL;
    return result;
}

static double count_samples_in_loop(hpc_sampler *sampler)
{
    const struct hpc_record *record;
    uint64_t count = 0;

    or_die(hpc_sampler_start(sampler));
    loop_integers(SAMPLED_STEPS);
    or_die(hpc_sampler_stop(sampler));
    while (or_die(hpc_sampler_next(sampler, &record, 20)) > 0)
        count +=
            record->kind == HPC_RECORD_SAMPLE && loop_integers_contains(record->sample->address);
    return (double)count;
}

static struct result try_sampling(const struct selftest *test)
{
    const struct hpc_sampler_opts opts = {.size = sizeof opts, .period = PERIOD};
    hpc_sampler *const sampler = hpc_sampler_open("cycles:u", &opts);

    (void)test;
    if (!sampler)
        return (struct result){.reason = selftest_cause()};
    const double samples = count_samples_in_loop(sampler);
    const struct hpc_sampler_info *const info = hpc_sampler_status(sampler);
    struct result result = judged(floor((double)info->events / PERIOD), 0.9, 1.05, samples,
                                  "each period of cycles gives a sample in the loop, but one that "
                                  "skids into the kernel is dropped");
    if (info->throttles)
        result = (struct result){.reason = "the kernel throttled the sampling; raise "
                                           "kernel.perf_event_max_sample_rate"};
    else if (info->events < SAMPLED_STEPS)
        result = (struct result){.reason = "the sampler counted too few cycles to judge by"};
    hpc_sampler_close(sampler);
    return result;
}

/* Returns the name that the result got. */
static const char *check(struct selftest *test, const char *name,
                         struct result (*try)(const struct selftest *test))
{
    struct result result = {.reason = selftest_out_of_time()};

    for (int i = 0; i < SELFTEST_ATTEMPTS && result.verdict != RIGHT && !selftest_out_of_time();
         i++)
        result = try(test);
    result.name = result.name ? result.name : name;
    result.workload = result.verdict == NOT_CHECKED ? "" : test->workloads[INTEGERS].name;
    selftest_add(test, result);
    return result.name;
}

void selftest_check_mechanisms(struct selftest *test)
{
    static const char not_simulated[] =
        "it needs the processor's own counters; leave out --simulate";
    const bool reads_in_user_space = check(test, "running reads", try_reads) == user_reads;

    if (test->simulates) {
        selftest_skip(test, user_reads, not_simulated);
        selftest_skip(test, "multiplexing", not_simulated);
        selftest_skip(test, "sampling", not_simulated);
        return;
    }
    const struct result reads = test->results.items[test->results.count - 1];
    if (!reads_in_user_space)
        selftest_skip(test, user_reads,
                      reads.verdict == NOT_CHECKED
                          ? reads.reason
                          : "none was seen: libhpc makes a system call where they are switched "
                            "off, unsafe or slower");
    check(test, "multiplexing", try_multiplexing);
    check(test, "sampling", try_sampling);
}
