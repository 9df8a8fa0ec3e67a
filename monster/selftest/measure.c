/* Carries out one check. */
#include "base/clock.h"
#include "cli/exit.h"
#include "monster/selftest/selftest.h"

#include <math.h>
#include <string.h>

/* Groups take turns at each timer tick, which may be 10 ms. */
#define MULTIPLEXED_NS (200 * HPCI_MILLISECOND)
#define MULTIPLEXED_ERROR 0.1

/* Of the bytes that a workload moves, the share that the rest of the machine may add. */
#define MOST_BACKGROUND 0.15

/* The simulator's clock, by which it computes rates. */
#define SIMULATED_HZ 3e9
#define SIMULATED_ERROR 0.1

struct reading {
    struct hpc_value value;
    double steps, seconds;
};

static hpc_counters *open_with(const struct selftest *test, const char *what, uint32_t flags)
{
    const struct hpc_counters_opts opts = {.size = sizeof opts,
                                           .shortcut_file = test->shortcut_file,
                                           .flags = flags |
                                                    (test->simulates ? HPC_COUNTERS_SIMULATE : 0),
                                           .model = WORKLOADS_MODEL};

    return hpc_counters_open(what, &opts);
}

bool selftest_has_shortcut(const struct selftest *test, const char *name)
{
    HPCI_EACH(shortcut, &test->shortcuts)
        if (strcmp(*shortcut, name) == 0)
            return true;
    return false;
}

hpc_counters *selftest_open(const struct selftest *test, const char *what)
{
    return open_with(test, what, 0);
}

double selftest_count(hpc_counters *set, const struct workload *workload, uint64_t ns)
{
    const uint64_t end = hpci_clock_ns(CLOCK_THREAD_CPUTIME_ID) + ns;
    uint64_t runs = 0;

    or_die(hpc_counters_clear(set));
    or_die(hpc_counters_start(set));
    do {
        workload_run(workload);
        runs++;
    } while (ns && hpci_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end);
    or_die(hpc_counters_stop(set));
    return (double)(runs * workload->steps);
}

static struct reading read_set(hpc_counters *set, double steps)
{
    struct hpc_value values[2];
    const bool has_cycles = or_die(hpc_counters_read(set, values, 2)) == 2;
    const bool is_modelled = has_cycles && (values[0].flags & HPC_VALUE_SIMULATED);

    return (struct reading){
        values[0], steps, is_modelled ? values[1].value / SIMULATED_HZ : hpc_counters_seconds(set)};
}

static struct reading measure(hpc_counters *set, const struct workload *workload, uint64_t ns)
{
    return read_set(set, selftest_count(set, workload, ns));
}

static double scale_of(const struct check *check, const struct workload *workload,
                       struct reading reading)
{
    return (check->scale & BY_STEPS ? reading.steps : 1) *
           (check->scale & BY_YIELD ? workload->yield : 1) /
           (check->scale & PER_SECOND ? reading.seconds : 1);
}

/* What a machine-wide counter gives while this thread sleeps for as long as it had worked. */
static double measure_background(hpc_counters *set, double seconds)
{
    const struct timespec pause = hpci_timespec((uint64_t)(seconds * 1e9));

    or_die(hpc_counters_clear(set));
    or_die(hpc_counters_start(set));
    nanosleep(&pause, NULL);
    or_die(hpc_counters_stop(set));
    return read_set(set, 0).value.value;
}

/* Why the reading says nothing about the definition, or NULL. */
static const char *doubt(const struct selftest *test, hpc_counters *set, struct reading reading,
                         double expected, double scale)
{
    const struct hpc_value value = reading.value;
    const bool may_be_filtered =
        test->machine->is_virtual && !test->simulates && hpc_machine_check(HPC_CAN_COUNT_CPU) == 0;

    if (isnan(value.value) && value.coverage == 0)
        return "its events never counted; other programs may hold the counters";
    if (may_be_filtered && (isnan(value.value) || (value.value == 0 && expected > 0)))
        return "its events open but read 0, as when a virtual machine's host withholds them; do "
               "not trust it here";
    if ((value.flags & HPC_VALUE_MACHINE_WIDE) &&
        measure_background(set, reading.seconds) > MOST_BACKGROUND * scale)
        return "it counts the whole machine, which is busy; try again when it is idle";
    return NULL;
}

/* The simulator has no prefetcher and no other threads, so it gets little of their room. */
static struct range range_for(struct range range, uint32_t flags)
{
    if ((flags & HPC_VALUE_SIMULATED) && range.expected > 0) {
        range.low = fmax(range.low, range.expected * (1 - SIMULATED_ERROR));
        range.high = fmin(range.high, range.expected * (1 + SIMULATED_ERROR));
    }
    if (flags & HPC_VALUE_ESTIMATED) {
        range.low -= MULTIPLEXED_ERROR * fabs(range.low);
        range.high += MULTIPLEXED_ERROR * range.high;
    }
    return range;
}

static void attempt(const struct selftest *test, const struct check *check, hpc_counters *set,
                    uint64_t ns, struct result *result)
{
    const struct workload *const workload = &test->workloads[check->workload];
    const struct reading reading = measure(set, workload, ns);
    const double scale = scale_of(check, workload, reading);
    const struct range range = range_for(check->range, reading.value.flags);
    const char *const obstacle = doubt(test, set, reading, range.expected, scale);
    const bool is_simulated = (reading.value.flags & HPC_VALUE_SIMULATED) && range.expected > 0;

    result->range = (struct range){scale * range.expected, scale * range.low, scale * range.high};
    result->measured = reading.value.value;
    result->verdict = obstacle ? NOT_CHECKED : selftest_judge(result->range, result->measured);
    result->reason = is_simulated ? "the simulator is exact, but the workload is random, and "
                                    "starting and stopping add a little"
                                  : check->reason;
    if (obstacle)
        result->reason = obstacle;
}

/* A first run warms the caches, the simulator's too, and shows whether the events take turns. */
static void check_on(struct selftest *test, const struct check *check, hpc_counters *set,
                     struct result result)
{
    const struct hpc_value first = measure(set, &test->workloads[check->workload], 0).value;
    const uint64_t ns = first.coverage < 1 ? MULTIPLEXED_NS : 0;

    result.unit = hpc_counters_column(set, 0)->unit;
    for (int i = 0; i < SELFTEST_ATTEMPTS && result.verdict != RIGHT; i++)
        attempt(test, check, set, ns, &result);
    selftest_add(test, result);
}

/* Kernel mode is left out, since its counts are not known. Memory controllers have no modes. */
static hpc_counters *open_check(const struct selftest *test, const struct check *check,
                                const char *name)
{
    const bool is_traffic = check->workload == READING || check->workload == UPDATING;
    const bool needs_time =
        test->simulates && (check->scale & PER_SECOND) && check->workload != NEW_PAGES;
    char what[128];

    snprintf(what, sizeof what, "%s%s%s", name, is_traffic ? "" : ":u",
             needs_time ? ",cycles" : "");
    return selftest_open(test, what);
}

/* After a failed open. What this machine merely lacks opens as absent, so what fails even then has
 * a faulty definition, such as one with a misspelt event. */
static void explain_refusal(struct selftest *test, const char *name)
{
    char *const cause = must(strdup(selftest_cause()));
    hpc_counters *const set = open_with(test, name, HPC_COUNTERS_ALLOW_ABSENT);

    if (set || !selftest_has_shortcut(test, name))
        selftest_skip(test, name, cause);
    else
        selftest_add(test, (struct result){.name = name,
                                           .reason = cause,
                                           .range = {NAN, NAN, NAN},
                                           .measured = NAN,
                                           .verdict = WRONG,
                                           .needs_no_pmu = true});
    hpc_counters_close(set);
    free(cause);
}

static bool has_counted(const struct selftest *test, const char *name)
{
    HPCI_EACH(result, &test->results)
        if (result->verdict != NOT_CHECKED && strcmp(result->name, name) == 0 &&
            strcmp(result->pmu, test->pmu) == 0)
            return true;
    return false;
}

void selftest_check(struct selftest *test, const struct check *check, const char *name)
{
    const struct workload *const workload = &test->workloads[check->workload];
    struct result result = {.name = name,
                            .workload = workload->name,
                            .reason = selftest_out_of_time(),
                            .needs_no_pmu = check->workload == NEW_PAGES};

    if (check->range.expected == 0 && !has_counted(test, name))
        return;
    hpc_counters *const set = result.reason ? NULL : open_check(test, check, name);
    if (result.reason) {
        selftest_skip(test, name, result.reason);
    } else if (!set) {
        explain_refusal(test, name);
    } else if (workload_prepare(test->workloads, check->workload)) {
        check_on(test, check, set, result);
    } else {
        result.reason = workload->obstacle;
        selftest_add(test, result);
    }
    hpc_counters_close(set);
}
