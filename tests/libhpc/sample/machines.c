/* What the sampler opens on machines that are not at hand. Each has four CPUs. */
#include "base/array.h"
#include "base/buffer.h"
#include "kernel/perf_abi.h"
#include "sample/sizing.h"
#include "tests/support/fake_kernel.h"
#include "tests/support/unit.h"

#include <hpc/sampler.h>
#include <linux/version.h>
#include <time.h>

enum {
    UNWINDING = HPC_SAMPLER_CALLERS | HPC_SAMPLER_STACK | HPC_SAMPLER_MAPPINGS,
    MIB = 1024 * 1024,
    IBS_OP = 11, /* the fixtures' type for it */
};

/* Every open that reached a PMU, as "TYPE:CONFIG@CPU/PRECISION", with ! if it was refused. */
static struct hpci_buffer attempts;
static int (*rule)(const struct perf_event_attr *attr);

static int log_attempt(const struct fake_event *event)
{
    const struct perf_event_attr *attr = &event->attr;
    int status = rule(attr);

    if (event->pmu && attr->sample_period)
        hpci_buffer_printf(&attempts, "%s%u:%llx@%d/%u%s", attempts.size ? " " : "", attr->type,
                           attr->config, event->cpu, attr->precise_ip, status ? "!" : "");
    return status;
}

static int allow_all(const struct perf_event_attr *attr)
{
    (void)attr;
    return 0;
}

static int allow_no_precision(const struct perf_event_attr *attr)
{
    return attr->precise_ip ? -EOPNOTSUPP : 0;
}

static int allow_p_cores_precision(const struct perf_event_attr *attr)
{
    return attr->precise_ip > (attr->config >> 32 == 4 ? 2 : 0) ? -EOPNOTSUPP : 0;
}

/* AMD hands precise cycles, and nothing else, to IBS, which takes no exclude flags. */
static int amd_rules(const struct perf_event_attr *attr)
{
    bool is_cycles = attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_CPU_CYCLES;

    if (attr->precise_ip > (is_cycles ? 2 : 0))
        return -EOPNOTSUPP;
    return (attr->precise_ip || attr->type == IBS_OP) && attr->exclude_kernel ? -EINVAL : 0;
}

static int linux_5_4(const struct perf_event_attr *attr)
{
    return hpci_attr_has_build_id(attr) || (attr->read_format & HPCI_FORMAT_LOST) ? -EINVAL : 0;
}

static hpc_target *start_machine(const char *name,
                                 int (*kernel_rule)(const struct perf_event_attr *))
{
    fake_machine(name);
    rule = kernel_rule;
    fake_kernel.refuse = log_attempt;
    return hpc_target_open(
        &(struct hpc_target_opts){sizeof(struct hpc_target_opts), .cpus = "all"});
}

static hpc_sampler *open_sampler(const char *event, const hpc_target *target)
{
    struct hpc_sampler_opts opts = {.size = sizeof opts, .target = target, .flags = UNWINDING};

    return hpc_sampler_open(event, &opts);
}

static void check_sampling_attr(const struct perf_event_attr *attr)
{
    ck_assert(attr->freq && attr->sample_freq == 1000 && attr->disabled);
    ck_assert_uint_eq(attr->sample_type, PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                                             PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
                                             PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
                                             PERF_SAMPLE_STACK_USER);
    ck_assert_uint_eq(attr->sample_stack_user, 65528);
    ck_assert(!attr->exclude_kernel && !attr->exclude_user && !attr->exclude_guest &&
              !attr->exclude_idle && !attr->inherit);
}

/* Besides the samples, there is only one watcher of mappings on each CPU. */
static void check_open_events(void)
{
    unsigned watched_cpus = 0, count = 0;

    for (size_t i = 0; i < fake_kernel.count; i++) {
        const struct fake_event *event = &fake_kernel.events[i];
        if (event->closed)
            continue;
        count++;
        ck_assert_int_eq(event->pid, -1);
        /* x86's hardware PMUs take no other clock. */
        ck_assert(event->attr.use_clockid && event->attr.clockid == CLOCK_MONOTONIC);
        if (event->pmu)
            check_sampling_attr(&event->attr);
        else if (event->attr.config == PERF_COUNT_SW_DUMMY && event->attr.mmap2 && event->enabled)
            watched_cpus |= 1U << event->cpu;
    }
    ck_assert_uint_eq(watched_cpus, 0xf);
    ck_assert_uint_eq(count, 8);
}

static const struct {
    const char *machine;
    int (*rule)(const struct perf_event_attr *attr);
    const char *event, *attempts, *method;
    uint32_t precision;
} machines[] = {
    {"icelake-sp", allow_all, "cache-misses", "0:3@0/0 0:3@1/0 0:3@2/0 0:3@3/0", "interrupt", 0},
    {"icelake-sp", allow_all, "cache-misses:P", "0:3@0/3 0:3@1/3 0:3@2/3 0:3@3/3", "PEBS", 3},
    {"skylake-sp", allow_no_precision, "dram-loads",
     "4:20d1@0/3! 4:20d1@0/2! 4:20d1@0/1! 4:20d1@0/0 4:20d1@1/0 4:20d1@2/0 4:20d1@3/0", "interrupt",
     0},
    {"skylake-sp", allow_all, "dram-loads", "4:20d1@0/3 4:20d1@1/3 4:20d1@2/3 4:20d1@3/3", "PEBS",
     3},
    {"skylake-sp", allow_all, "cache-misses:p", "0:3@0/1 0:3@1/1 0:3@2/1 0:3@3/1", "PEBS", 1},
    {"skylake-sp", linux_5_4, "cache-misses:P",
     "0:3@0/3! 0:3@0/2! 0:3@0/1! 0:3@0/0! 0:3@0/3 0:3@1/3 0:3@2/3 0:3@3/3", "PEBS", 3},
    {"alder-lake", allow_all, "cache-misses:P",
     "0:400000003@0/3 0:400000003@1/3 0:a00000003@2/3 0:a00000003@3/3", "PEBS", 3},
    {"alder-lake", allow_all, "dram-loads", "4:20d1@0/3 4:20d1@1/3 10:80d1@2/3 10:80d1@3/3", "PEBS",
     3},
    {"meteor-lake", allow_all, "dram-loads", "4:20d1@0/3 4:20d1@1/3 10:2d4@2/3 10:2d4@3/3", "PEBS",
     3},
    {"alder-lake", allow_p_cores_precision, "cache-misses:P",
     "0:400000003@0/3! 0:400000003@0/2 0:400000003@1/2 0:a00000003@2/3! 0:a00000003@2/2! "
     "0:a00000003@2/1! 0:a00000003@2/0 0:a00000003@3/0",
     "interrupt", 0},
    {"zen4", amd_rules, "cache-misses",
     "0:3@0/3! 0:3@0/2! 0:3@0/1! 0:3@0/0 0:3@1/0 0:3@2/0 0:3@3/0", "interrupt", 0},
    {"icelake-sp", allow_all, NULL, "0:0@0/0 0:0@1/0 0:0@2/0 0:0@3/0", "interrupt", 0},
    {"alder-lake", allow_all, NULL,
     "0:400000000@0/0 0:400000000@1/0 0:a00000000@2/0 0:a00000000@3/0", "interrupt", 0},
    {"zen4", amd_rules, NULL, "0:0@0/0 0:0@1/0 0:0@2/0 0:0@3/0", "interrupt", 0},
    {"zen4", amd_rules, "cycles:P", "0:0@0/3! 0:0@0/2 0:0@1/2 0:0@2/2 0:0@3/2", "IBS", 2},
    {"zen4", amd_rules, "ibs_op//", "11:0@0/0 11:0@1/0 11:0@2/0 11:0@3/0", "IBS", 2},
    {"big-little", allow_all, NULL, "8:11@0/0 8:11@1/0 9:11@2/0 9:11@3/0", "interrupt", 0},
};

TEST_EACH(system_wide_sampling_opens, HPCI_COUNT_OF(machines))
{
    hpc_target *target = start_machine(machines[_i].machine, machines[_i].rule);
    hpc_sampler *sampler = open_sampler(machines[_i].event, target);

    ck_assert_msg(sampler, "%s", hpc_last_error());
    ck_assert_str_eq(hpci_buffer_string(&attempts), machines[_i].attempts);
    ck_assert_str_eq(hpc_sampler_status(sampler)->method, machines[_i].method);
    ck_assert_uint_eq(hpc_sampler_status(sampler)->precision, machines[_i].precision);
    check_open_events();
    hpc_sampler_close(sampler);
    hpc_target_close(target);
}

/* The events that the presets try, and the README's. */
static const struct {
    const char *machine, *event, *name;
    uint64_t config;
    const char *method; /* NULL if it must fail, so that the preset tries its next event */
} presets[] = {
    {"skylake-sp", "cache-misses", "cache-misses", 3, "interrupt"},
    {"skylake-sp", "branch-misses", "branch-misses", 5, "interrupt"},
    {"skylake-sp", "tlb-walks", "tlb-walks", 0xe08, "interrupt"},
    {"skylake-sp", "fp-instructions", "fp-instructions", 0xffc7, "interrupt"},
    {"skylake-sp", "stalled-cycles", "stalled-cycles", 0x40004a3, "interrupt"},
    {"skylake-sp", "l1-misses", "l1-misses", 0x8d1, "PEBS"},
    {"skylake-sp", "precise-branch-misses/name=branch-misses/", "branch-misses", 0x4c5, "PEBS"},
    {"skylake-sp", "precise-tlb-walks/name=tlb-walks/", "tlb-walks", 0x11d0, "PEBS"},
    {"icelake-sp", "precise-branch-misses", "precise-branch-misses", 0xc5, "PEBS"},
    {"sapphire-rapids-guest", "dram-loads", "dram-loads", 0x20d1, "interrupt"},
    {"sapphire-rapids-guest", "r1c0/precision=required/", NULL, 0, NULL},
    {"zen4", "precise-branch-misses/name=branch-misses/", NULL, 0, NULL},
};

TEST_EACH(precision_is_asked_only_of_events_that_then_give_samples, HPCI_COUNT_OF(presets))
{
    fake_machine(presets[_i].machine);
    hpc_sampler *sampler = hpc_sampler_open(presets[_i].event, NULL);

    ck_assert_msg(!sampler == !presets[_i].method, "%s", hpc_last_error());
    if (!sampler)
        return;
    ck_assert(fake_kernel.events[0].gives_samples);
    ck_assert_uint_eq(fake_kernel.events[0].attr.config, presets[_i].config);
    ck_assert_str_eq(hpc_sampler_status(sampler)->method, presets[_i].method);
    ck_assert_str_eq(hpc_sampler_status(sampler)->event, presets[_i].name);
    hpc_sampler_close(sampler);
}

TEST(an_ordinary_user_on_amd_gives_up_the_kernel_and_then_ibs)
{
    hpc_target_close(start_machine("zen4", amd_rules));
    fake_ordinary_user(2);
    hpc_sampler *sampler = hpc_sampler_open(NULL, NULL);

    ck_assert_msg(sampler, "%s", hpc_last_error());
    ck_assert_str_eq(hpci_buffer_string(&attempts), "0:0@-1/3! 0:0@-1/2! 0:0@-1/1! 0:0@-1/0");
    ck_assert(hpc_sampler_status(sampler)->traits & HPC_SAMPLER_IS_USER_ONLY);
    ck_assert(fake_kernel.events[fake_kernel.count - 1].attr.exclude_callchain_kernel);
    hpc_sampler_close(sampler);
}

TEST_EACH(an_ordinary_user_who_asks_for_ibs_learns_that_it_needs_the_kernel, 2)
{
    hpc_target_close(start_machine("zen4", amd_rules));
    fake_ordinary_user(2);

    ck_assert_ptr_null(hpc_sampler_open(_i ? "ibs_op//" : "cycles:pp", NULL));
    ASSERT_CONTAINS(hpc_last_error(), "perf_event_paranoid=1");
}

static const struct {
    const char *event, *method;
    uint64_t asked, taken;
} ibs_periods[] = {
    {"ibs_op//", "IBS", 100003, 100000}, {"ibs_op//", "IBS", 1, 16},
    {"cycles:p", "IBS", 100003, 100000}, {"cycles", "interrupt", 100003, 100003},
    {"cycles", "IBS", 100000, 100000},
};

TEST_EACH(ibs_reports_the_period_that_it_keeps, HPCI_COUNT_OF(ibs_periods))
{
    struct hpc_sampler_opts opts = {.size = sizeof opts, .period = ibs_periods[_i].asked};

    hpc_target_close(start_machine("zen4", amd_rules));
    hpc_sampler *sampler = hpc_sampler_open(ibs_periods[_i].event, &opts);
    ck_assert_msg(sampler, "%s", hpc_last_error());
    ck_assert_str_eq(hpc_sampler_status(sampler)->method, ibs_periods[_i].method);
    ck_assert_uint_eq(hpc_sampler_status(sampler)->period, ibs_periods[_i].taken);
    ck_assert_uint_eq(fake_kernel.events[0].attr.sample_period, ibs_periods[_i].taken);
    hpc_sampler_close(sampler);
}

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 0, 0)
TEST(our_positions_in_the_abi_are_the_header_s)
{
    const struct perf_event_mmap_page page = {.cap_user_time_short = 1};

    ck_assert_uint_eq(page.capabilities, HPCI_CAP_USER_TIME_SHORT);
    ck_assert_uint_eq(offsetof(struct perf_event_mmap_page, time_cycles) / 8,
                      HPCI_PAGE_TIME_CYCLES);
    ck_assert_uint_eq(offsetof(struct perf_event_mmap_page, time_mask) / 8, HPCI_PAGE_TIME_MASK);
    ck_assert_uint_eq(hpci_attr_flags(&(struct perf_event_attr){.build_id = 1}),
                      HPCI_ATTR_BUILD_ID);
    ck_assert_uint_eq(PERF_RECORD_MISC_MMAP_BUILD_ID, HPCI_MISC_MMAP_BUILD_ID);
    ck_assert_uint_eq(PERF_FORMAT_LOST, HPCI_FORMAT_LOST);
}
#endif

TEST(time_is_the_cpu_clock_without_a_pmu)
{
    hpc_target *target = start_machine("no-pmu", allow_all);
    hpc_sampler *sampler = open_sampler(NULL, target);

    ck_assert_str_eq(hpc_sampler_status(sampler)->event, "cpu-clock");
    ck_assert_uint_eq(hpc_sampler_status(sampler)->period, 1000000);
    hpc_sampler_close(sampler);
    hpc_target_close(target);
}

TEST(a_memory_controller_is_left_to_monster)
{
    hpc_target *target = start_machine("skylake-sp", allow_all);

    ck_assert_ptr_null(open_sampler("uncore_imc/cas_count_read/", target));
    ASSERT_CONTAINS(hpc_last_error(), "memory controller");
    ASSERT_CONTAINS(hpc_last_error(), "monster -a");
    hpc_target_close(target);
}

TEST(rings_shrink_before_stack_copies_do)
{
    struct hpci_demand demand = {.rate = 1000, .cpus = 1, .flags = UNWINDING};
    struct hpci_sizes sizes;

    ck_assert(hpci_choose_sizes(&demand, 0, &sizes) && sizes.sample_ring == 8 * (size_t)MIB);
    ck_assert(hpci_choose_sizes(&demand, 1, &sizes) && sizes.sample_ring == 4 * (size_t)MIB);
    ck_assert_uint_eq(sizes.sideband_ring, MIB / 4);
    ck_assert(hpci_choose_sizes(&demand, 3, &sizes) && sizes.sample_ring == MIB);
    ck_assert_uint_eq(sizes.stack, 65528);
    ck_assert(hpci_choose_sizes(&demand, 5, &sizes));
    ck_assert_uint_eq(sizes.stack, 16384);
    ck_assert(!hpci_choose_sizes(&demand, 12, &sizes));

    demand = (struct hpci_demand){.cpus = 512, .flags = UNWINDING};
    ck_assert(hpci_choose_sizes(&demand, 0, &sizes) && sizes.sample_ring <= 2 * (size_t)MIB);
}
