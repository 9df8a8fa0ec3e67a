/* hpc_machine_check(). */
#include "base/error.h"
#include "base/text.h"
#include "kernel/perf.h"
#include "machine/explain.h"
#include "machine/host.h"
#include "machine/privilege.h"
#include "simulate/module_path.h"

#include <hpc/machine.h>
#include <string.h>

static int try_open(struct perf_event_attr attr, pid_t pid, int cpu)
{
    attr.disabled = 1;
    attr.exclude_hv = attr.exclude_kernel;
    const int fd = hpci_perf_open(&attr, pid, cpu, -1, 0);

    hpci_perf_close(fd);
    if (fd >= 0)
        return 0;
    return hpci_explain_open(fd, &(struct hpci_attempt){.attr = &attr, .pid = pid, .cpu = cpu});
}

static int try_clock(bool kernel, pid_t pid, int cpu)
{
    return try_open((struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                             .config = PERF_COUNT_SW_CPU_CLOCK,
                                             .exclude_kernel = !kernel},
                    pid, cpu);
}

static int try_other_users(void)
{
    struct hpci_privilege privilege;

    hpci_privilege_read(&privilege);
    if (privilege.perfmon)
        return try_clock(false, 0, -1);
    return hpci_fail(EACCES, "no setting lets an ordinary user attach to another user's process; "
                             "use sudo or CAP_PERFMON");
}

static int try_tracepoint(void)
{
    const char *const tracefs = hpci_tracefs();

    if (!tracefs)
        return -errno;
    const long long id = hpci_sysfs_number(-1, "%s/events/sched/sched_switch/id", tracefs);
    if (id < 0)
        return hpci_fail(EACCES, "this user may not read the events in %s; use sudo", tracefs);
    return try_open((struct perf_event_attr){.type = PERF_TYPE_TRACEPOINT, .config = id}, 0, -1);
}

/* Where addresses are hidden, all are zero. Some per-CPU symbols always are, so seek an `ffff`. */
static int try_kernel_symbols(void)
{
    enum {
        SAMPLE_SIZE = 65536
    };
    char *const text = malloc(SAMPLE_SIZE);

    if (!text)
        return hpci_fail_memory();
    const int length = hpci_sysfs_read(text, SAMPLE_SIZE, "/proc/kallsyms");
    const bool shown = hpci_starts_with(text, "ff") || strstr(text, "\nff");
    free(text);
    if (shown)
        return 0;
    if (length <= 0)
        return hpci_fail(ENOENT, "/proc/kallsyms is missing or masked; leave the container, or "
                                 "use a kernel with CONFIG_KALLSYMS");
    const long long restriction = hpci_sysfs_number(0, "/proc/sys/kernel/kptr_restrict");
    if (restriction > 1)
        return hpci_fail(EACCES,
                         "kernel.kptr_restrict is 2, which hides kernel addresses even "
                         "from root; run `sudo sysctl kernel.kptr_restrict=1` and use sudo");
    return hpci_fail(EACCES,
                     "kernel addresses are hidden from ordinary users; run `sudo sysctl %s"
                     "kernel.perf_event_paranoid=1`, or use sudo",
                     restriction ? "kernel.kptr_restrict=0 " : "");
}

int hpc_machine_check(enum hpc_ability ability)
{
    switch (ability) {
    case HPC_CAN_COUNT:
        return try_clock(false, 0, -1);
    case HPC_CAN_COUNT_CPU:
        /* Apple's driver refuses an event that would count in guests. */
        return try_open((struct perf_event_attr){.type = PERF_TYPE_HARDWARE,
                                                 .config = PERF_COUNT_HW_INSTRUCTIONS,
                                                 .exclude_kernel = 1,
                                                 .exclude_guest = 1},
                        0, -1);
    case HPC_CAN_COUNT_KERNEL:
        return try_clock(true, 0, -1);
    case HPC_CAN_COUNT_MACHINE:
        return try_clock(true, -1, (int)hpci_sysfs_number(0, HPCI_CPU_DIR "/online"));
    case HPC_CAN_COUNT_OTHERS:
        return try_other_users();
    case HPC_CAN_TRACE:
        return try_tracepoint();
    case HPC_CAN_NAME_KERNEL:
        return try_kernel_symbols();
    case HPC_CAN_SIMULATE:
        return hpci_simulator_find((char[PATH_MAX]){0});
    }
    return hpci_fail(EINVAL, "ability %d is not known to this version of libhpc", (int)ability);
}
