/* Each refusal names its cause and its cure. tests/libhpc/machine/refusals.sh provokes those that
 * it can. */
#include "machine/explain.h"
#include "tests/support/fake_kernel.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <hpc/hpc.h>

static void check_refusal(const char *what, const char *cpus, const char *cause, const char *cure)
{
    hpc_target *const target = cpus ? hpc_target_open(&(struct hpc_target_opts){
                                          sizeof(struct hpc_target_opts), .cpus = cpus})
                                    : NULL;
    const struct hpc_counters_opts opts = {.size = sizeof opts, .target = target};

    ck_assert_msg(!hpc_counters_open(what, &opts), "%s opened", what);
    ASSERT_CONTAINS(hpc_last_error(), cause);
    ASSERT_CONTAINS(hpc_last_error(), cure);
    hpc_target_close(target);
}

TEST(no_pmu_is_blamed_before_permissions)
{
    static const char cause[] = "this virtual machine exposes no hardware counters";

    fake_machine("no-pmu");
    check_refusal("cpi", NULL, cause, "task-clock");
    check_refusal("flops", NULL, cause, "task-clock");
    check_refusal("topdown", NULL, cause, "task-clock");
    check_refusal("bandwidth", NULL, "no memory-controller PMU", "llc-bandwidth-estimate");
    check_refusal("power", NULL, "no such RAPL counter", "modprobe");
    fake_ordinary_user(3);
    check_refusal("cycles", NULL, cause, "task-clock");
    fake_file("/proc/cpuinfo", "vendor_id : GenuineIntel\nflags : fpu\n");
    check_refusal("cycles", NULL, "no driver for this CPU", "newer kernel");
}

TEST(paranoia_gets_the_smallest_cure)
{
    fake_machine("skylake-sp");
    fake_ordinary_user(2);
    check_refusal("cycles:k", NULL, "is 2, which does not allow measuring in kernel",
                  "paranoid=1`");
    check_refusal("cycles", "all", "does not allow measuring whole CPUs", "paranoid=0`");
    check_refusal("bandwidth", NULL, "counters that serve the whole machine", "paranoid=0`");
    check_refusal("topdown-total-slots", NULL, "both threads of a core", "paranoid=0`");
    fake_ordinary_user(3);
    check_refusal("cycles", NULL, "is 3, which refuses all perf events", "paranoid=2`");
    check_refusal("cycles", "all", "is 3, which refuses all perf events", "paranoid=0`");
    fake_ordinary_user(4);
    check_refusal("task-clock", NULL, "is 4, which refuses all perf events", "paranoid=2`");
}

TEST(root_in_a_user_namespace_is_an_ordinary_user)
{
    fake_machine("no-pmu");
    fake_ordinary_user(2);
    fake_file("/proc/self/status", "Uid:\t0\t0\t0\t0\nCapEff:\t000001ffffffffff\n");
    fake_file("/proc/self/uid_map", "0 1000 1\n");
    check_refusal("faults", "all", "perf_event_paranoid is 2", "paranoid=0`");
}

static int refuse_caches(const struct fake_event *event)
{
    return event->attr.type == PERF_TYPE_HW_CACHE ? -ENOENT : 0;
}

TEST(an_event_that_the_cpu_lacks_is_not_listed_as_available)
{
    fake_machine("future");
    fake_kernel.refuse = refuse_caches;
    check_refusal("l1-miss-ratio", NULL, "this CPU does not have that event", "monster list");
    check_refusal("flops", NULL, "no floating-point event is known", "shortcut file");
    hpc_catalog *const catalog = hpc_catalog_open("LLC-loads", NULL);
    ck_assert_str_eq(hpc_catalog_next(catalog)->name, "LLC-loads");
    ck_assert_int_eq(hpc_catalog_check(catalog, "LLC-loads"), -ENOENT);
    ck_assert_int_eq(hpc_catalog_check(catalog, "cpi"), 0);
    fake_ordinary_user(2);
    ck_assert_int_eq(hpc_catalog_check(catalog, "cpi"), HPC_VALUE_USER_ONLY);
    hpc_catalog_close(catalog);
}

TEST(the_watchdog_is_named_when_a_group_never_runs)
{
    fake_machine("zen3");
    fake_kernel.counters = 6;
    fake_kernel.free_counters = 5;
    fake_file("/proc/sys/kernel/nmi_watchdog", "1\n");
    check_refusal("{r10,r11,r12,r13,r14,r15}", NULL, "NMI watchdog holds one", "nmi_watchdog=0");
    check_refusal("{r10,r11,r12,r13,r14,r15,r16}", NULL, "does not fit in its group", "smaller");
}

static int refuse_one_box(const struct fake_event *event)
{
    return event->attr.type == 20 ? -ENOENT : 0;
}

TEST(a_box_with_no_device_is_passed_over)
{
    fake_machine("skylake-sp");
    fake_kernel.refuse = refuse_one_box;
    hpc_catalog *const catalog = hpc_catalog_open("none", NULL);
    ck_assert_int_eq(hpc_catalog_check(catalog, "bandwidth"), HPC_VALUE_MACHINE_WIDE);
    hpc_catalog_close(catalog);
    hpc_counters *const counters = hpc_counters_open("bandwidth,cpi,faults", NULL);
    ck_assert_msg(counters, "%s", hpc_last_error());
    hpc_counters_close(counters);
}

TEST(other_refusals_are_told_apart)
{
    static const struct {
        int error;
        int cpu;
        struct perf_event_attr attr;
        const char *message;
    } cases[] = {
        {ENODEV, 9, {.type = 1}, "CPU 9 is offline"},
        {ENOENT, 0, {.type = 10}, "CPU 0 is not of core type cpu_atom"},
        {ENOENT, -1, {.type = 3, .config = 0xa00010000}, "core type cpu_atom does not have"},
        {EINVAL, 0, {.type = 40, .sample_period = 1}, "cannot sample a memory controller"},
        {EOPNOTSUPP, -1, {.type = 4, .precise_ip = 3}, "drop a `p`"},
        {EINVAL, -1, {.type = 1, .freq = 1, .sample_freq = 9999}, "max_sample_rate (1000)"},
        {ENOSPC, -1, {.type = 5}, "breakpoint registers"},
        {ESRCH, -1, {.type = 1}, "has ended"},
        {ENOSYS, -1, {.type = 1}, "CONFIG_PERF_EVENTS"},
        {EACCES, -1, {.type = 1}, "SELinux"},
        {EIO, -1, {.type = 1}, "Input/output error"},
    };

    fake_machine("alder-lake");
    fake_file("/proc/sys/kernel/perf_event_max_sample_rate", "1000");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct hpci_attempt attempt = {"it", &cases[i].attr, .cpu = cases[i].cpu};
        ck_assert_int_eq(hpci_explain_open(cases[i].error, &attempt), -cases[i].error);
        ASSERT_CONTAINS(hpc_last_error(), cases[i].message);
    }
}
