#include "tests/support/counting.h"

#include "base/clock.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NOBODY = 65534
};

static __attribute__((noinline)) void watched(void)
{
    __asm__ volatile("");
}

void hit(int times)
{
    void (*volatile call)(void) = watched;
    while (times-- > 0)
        call();
}

const char *hits_and(const char *more)
{
    static char list[256];
    snprintf(list, sizeof list, "mem:%#lx:x%s%s", (unsigned long)watched, more[0] ? "," : "", more);
    return list;
}

__attribute__((no_sanitize("address", "thread"))) void touch_pages(size_t count)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *memory =
        mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    madvise((void *)memory, count * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        memory[i * page] = 1;
}

void burn_cpu(int milliseconds)
{
    uint64_t end = hpci_clock_ns(CLOCK_THREAD_CPUTIME_ID) + milliseconds * HPCI_MILLISECOND;
    while (hpci_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
        for (volatile int spin = 0; spin < 100000; spin++)
            continue;
}

void nap(int milliseconds)
{
    const struct timespec length = hpci_timespec(milliseconds * HPCI_MILLISECOND);
    nanosleep(&length, NULL);
}

void pin_to(int cpu)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    if (sched_setaffinity(0, sizeof only, &only) != 0)
        abort();
}

bool two_cpus(int cpus[2])
{
    cpu_set_t allowed;
    int found = 0;
    ck_assert_int_eq(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    for (int cpu = 0; cpu < CPU_SETSIZE && found < 2; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            cpus[found++] = cpu;
    return found == 2;
}

/* Asks the kernel itself: a library that could open nothing would otherwise skip every test. */
static bool kernel_opens(struct perf_event_attr attr, int pid, int cpu)
{
    attr.size = sizeof attr;
    const int fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0UL);
    return fd >= 0 && close(fd) == 0;
}

static struct perf_event_attr breakpoint(void)
{
    return (struct perf_event_attr){.type = PERF_TYPE_BREAKPOINT,
                                    .bp_type = HW_BREAKPOINT_X,
                                    .bp_addr = (uintptr_t)watched,
                                    .bp_len = sizeof(long),
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
}

bool may_count(void)
{
    return kernel_opens(breakpoint(), 0, -1);
}

bool may_count_cpus(void)
{
    return kernel_opens(breakpoint(), -1, sched_getcpu());
}

bool keep_to_user_mode(void)
{
    if (geteuid() == 0 && (setgid(NOBODY) != 0 || setuid(NOBODY) != 0))
        return false;
    prctl(PR_SET_DUMPABLE, 1UL);
    const struct perf_event_attr with_kernel_mode = {.type = PERF_TYPE_SOFTWARE,
                                                     .config = PERF_COUNT_SW_PAGE_FAULTS};
    return may_count() && !kernel_opens(with_kernel_mode, 0, -1);
}

hpc_counters *open_set(const char *what, struct hpc_counters_opts opts)
{
    opts.size = sizeof opts;
    hpc_counters *set = hpc_counters_open(what, &opts);
    ck_assert_msg(set, "cannot open %s: %s", what, hpc_last_error());
    return set;
}

hpc_target *open_target(struct hpc_target_opts opts)
{
    opts.size = sizeof opts;
    hpc_target *target = hpc_target_open(&opts);
    ck_assert_msg(target, "cannot open the target: %s", hpc_last_error());
    return target;
}

struct hpc_value value_at(hpc_counters *set, size_t column)
{
    struct hpc_value values[MAX_COLUMNS];
    ck_assert_int_gt(hpc_counters_read(set, values, hpc_counters_columns(set)), (int)column);
    return values[column];
}

struct hpc_value part_value(hpc_counters *set, size_t part, size_t column)
{
    struct hpc_value values[MAX_COLUMNS];
    ck_assert_int_gt(hpc_counters_read_part(set, part, values, MAX_COLUMNS), (int)column);
    return values[column];
}

size_t part_with_id(const hpc_counters *set, int id)
{
    const struct hpc_part *part;
    for (size_t index = 0; (part = hpc_counters_part(set, index)) != NULL; index++)
        if (part->id == id)
            return index;
    ck_abort_msg("no part has the id %d", id);
    return 0;
}

bool has_note(const hpc_counters *set, const char *text)
{
    const char *note;
    for (size_t index = 0; (note = hpc_counters_note(set, index)) != NULL; index++)
        if (strstr(note, text))
            return true;
    return false;
}

const struct hpc_region_row *row_of(const char *name)
{
    static hpc_region_report *report;
    const struct hpc_region_row *row;
    if (!report)
        report = hpc_region_report_take();
    for (size_t i = 0; (row = hpc_region_report_row(report, i)); i++)
        if (strcmp(row->name, name) == 0)
            return row;
    ck_abort_msg("no region %s", name);
    abort();
}

static void play_puppet(int ready, int go, void (*before)(void), void (*after)(void))
{
    char byte = 0;
    prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL);
    if (before)
        before();
    if (write(ready, &byte, 1) != 1 || read(go, &byte, 1) != 1)
        _exit(1);
    after();
    _exit(0);
}

struct puppet puppet_start(void (*before)(void), void (*after)(void))
{
    int ready[2], go[2];
    char byte;
    ck_assert(pipe(ready) == 0 && pipe(go) == 0);
    struct puppet puppet = {.pid = fork(), .go = go[1]};
    if (puppet.pid == 0)
        play_puppet(ready[1], go[0], before, after);
    close(ready[1]);
    close(go[0]);
    ck_assert_int_eq(read(ready[0], &byte, 1), 1);
    close(ready[0]);
    puppet.target = open_target((struct hpc_target_opts){.pids = &puppet.pid, .pid_count = 1});
    return puppet;
}

void puppet_go(const struct puppet *puppet)
{
    ck_assert_int_eq(write(puppet->go, "", 1), 1);
    close(puppet->go);
}

void puppet_wait(const struct puppet *puppet)
{
    siginfo_t info;
    ck_assert_int_eq(waitid(P_PID, (id_t)puppet->pid, &info, WEXITED | WNOWAIT), 0);
    ck_assert(info.si_code == CLD_EXITED && info.si_status == 0);
}

struct job {
    pthread_t thread;
    void (*body)(int);
    int number;
};

static void *run_job(void *argument)
{
    const struct job *job = argument;
    job->body(job->number);
    return NULL;
}

void on_threads(int count, void (*body)(int number))
{
    struct job *jobs = calloc((size_t)count, sizeof *jobs);
    for (int i = 0; jobs && i < count; i++) {
        jobs[i] = (struct job){.body = body, .number = i};
        if (pthread_create(&jobs[i].thread, NULL, run_job, &jobs[i]) != 0)
            abort();
    }
    for (int i = 0; jobs && i < count; i++)
        pthread_join(jobs[i].thread, NULL);
    free(jobs);
}
