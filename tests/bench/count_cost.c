/* The cost of a bracket and of a read on four software events: libhpc, PAPI and the bare system
 * call, in turns, so that all three meet the same machine. */
#include "base/array.h"
#include "base/clock.h"

#include <err.h>
#include <hpc/hpc.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <stdbool.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    EVENTS = 4,
    ROUNDS = 101,
    CALLS = 2000,
    WORK_NS = 5000
};

static const struct {
    const char *papi_name;
    uint64_t config;
} events[EVENTS] = {
    {"perf::TASK-CLOCK:u=1:k=0", PERF_COUNT_SW_TASK_CLOCK},
    {"perf::PAGE-FAULTS:u=1:k=0", PERF_COUNT_SW_PAGE_FAULTS},
    {"perf::MINOR-FAULTS:u=1:k=0", PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"perf::MAJOR-FAULTS:u=1:k=0", PERF_COUNT_SW_PAGE_FAULTS_MAJ},
};

/* Each returns the nanoseconds of a bracket and of a read, with only its own events open. */
struct cost {
    double bracket, read, around_work;
};

#define TIME_EACH(call)                                                                            \
    __extension__({                                                                                \
        uint64_t began = hpci_now();                                                               \
        for (int turn = 0; turn < CALLS; turn++)                                                   \
            if (!(call))                                                                           \
                errx(1, "%s failed", #call);                                                       \
        (double)(hpci_now() - began) / CALLS;                                                      \
    })

/* libhpc checks its descriptor unless it has only just read it, so an empty bracket flatters it. */
static bool work(void)
{
    for (const uint64_t end = hpci_now() + WORK_NS; hpci_now() < end;)
        continue;
    return true;
}

static struct cost time_libhpc(void)
{
    hpc_counters *set =
        hpc_counters_open("task-clock:u,page-faults:u,minor-faults:u,major-faults:u", NULL);
    struct hpc_value values[EVENTS];
    struct cost cost;
    if (!set)
        errx(77, "%s", hpc_last_error());
    cost.bracket = TIME_EACH(hpc_counters_start(set) == 0 && hpc_counters_stop(set) == 0 &&
                             hpc_counters_read(set, values, EVENTS) == EVENTS);
    cost.around_work =
        TIME_EACH(work() && hpc_counters_start(set) == 0 && work() && hpc_counters_stop(set) == 0 &&
                  hpc_counters_read(set, values, EVENTS) == EVENTS) -
        2 * TIME_EACH(work());
    hpc_counters_start(set);
    cost.read = TIME_EACH(hpc_counters_read(set, values, EVENTS) == EVENTS);
    hpc_counters_close(set);
    return cost;
}

static struct cost time_papi(void)
{
    int set = PAPI_NULL, status = PAPI_create_eventset(&set);
    long long values[EVENTS];
    struct cost cost;
    for (int i = 0; i < EVENTS && status == PAPI_OK; i++)
        status = PAPI_add_named_event(set, events[i].papi_name);
    if (status != PAPI_OK)
        errx(77, "PAPI cannot count here: %s", PAPI_strerror(status));
    cost.bracket = TIME_EACH(PAPI_start(set) == PAPI_OK && PAPI_stop(set, values) == PAPI_OK);
    cost.around_work = TIME_EACH(work() && PAPI_start(set) == PAPI_OK && work() &&
                                 PAPI_stop(set, values) == PAPI_OK) -
                       2 * TIME_EACH(work());
    PAPI_start(set);
    cost.read = TIME_EACH(PAPI_read(set, values) == PAPI_OK);
    PAPI_stop(set, values);
    PAPI_cleanup_eventset(set);
    PAPI_destroy_eventset(&set);
    return cost;
}

static struct cost time_system_call(void)
{
    int fds[EVENTS];
    uint64_t words[3 + EVENTS];
    struct cost cost;
    for (int i = 0; i < EVENTS; i++) {
        struct perf_event_attr attr = {.size = sizeof attr,
                                       .type = PERF_TYPE_SOFTWARE,
                                       .config = events[i].config,
                                       .read_format = PERF_FORMAT_GROUP |
                                                      PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                      PERF_FORMAT_TOTAL_TIME_RUNNING,
                                       .disabled = i == 0,
                                       .exclude_kernel = 1};
        fds[i] = (int)syscall(SYS_perf_event_open, &attr, 0, -1, i ? fds[0] : -1, 0);
    }
    ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0);
    cost.read = TIME_EACH(read(fds[0], words, sizeof words) == sizeof words);
    cost.bracket = cost.around_work = 2 * cost.read;
    for (int i = 0; i < EVENTS; i++)
        close(fds[i]);
    return cost;
}

static int compare_doubles(const void *a, const void *b)
{
    return HPCI_COMPARE(*(const double *)a, *(const double *)b);
}

static double median(double *values)
{
    qsort(values, ROUNDS, sizeof *values, compare_doubles);
    return values[ROUNDS / 2];
}

struct series {
    double ours[ROUNDS], papi[ROUNDS], bare[ROUNDS];
};

static void report(const char *name, struct series *series, double target)
{
    double ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        ratios[round] = series->ours[round] / series->papi[round];
    double ratio = median(ratios);
    printf("%-20s %7.0f ns %7.0f ns %7.0f ns %8.2f %8.2f  %s\n", name, median(series->ours),
           median(series->papi), median(series->bare), ratio, target,
           ratio <= target ? "met" : "MISSED");
}

int main(void)
{
    static struct series brackets, reads, around_work;
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        errx(77, "PAPI does not start");
    for (int round = 0; round < ROUNDS; round++) {
        struct cost ours = time_libhpc(), papi = time_papi(), bare = time_system_call();
        brackets.ours[round] = ours.bracket;
        brackets.papi[round] = papi.bracket;
        brackets.bare[round] = bare.bracket;
        around_work.ours[round] = ours.around_work;
        around_work.papi[round] = papi.around_work;
        around_work.bare[round] = bare.around_work;
        reads.ours[round] = ours.read;
        reads.papi[round] = papi.read;
        reads.bare[round] = bare.read;
    }
    printf("%-20s %10s %10s %10s %8s %8s\n", "four software events", "libhpc", "PAPI", "read(2)",
           "of PAPI", "target");
    report("start + stop + read", &brackets, 0.5);
    report("around 5 us of work", &around_work, 0.5);
    report("read", &reads, 1);
    return 0;
}
