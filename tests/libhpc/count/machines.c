/* What needs a machine or a mishap that cannot be had here: on a stand-in kernel. */
#include "base/array.h"
#include "kernel/perf.h"
#include "tests/support/counting.h"
#include "tests/support/fake_kernel.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

static hpc_target *all_cpus(void)
{
    return open_target((struct hpc_target_opts){.cpus = "all"});
}

static hpc_counters *count_a_second(const char *what, const hpc_target *target,
                                    enum hpc_split split,
                                    uint64_t (*count)(const struct fake_event *event))
{
    hpc_counters *set =
        open_set(what, (struct hpc_counters_opts){.target = target, .split = split});
    ASSERT_OK(hpc_counters_start(set));
    fake_second(count);
    ASSERT_OK(hpc_counters_stop(set));
    return set;
}

static double named_part(hpc_counters *set, const char *name, size_t column)
{
    const struct hpc_part *part;
    for (size_t index = 0; (part = hpc_counters_part(set, index)) != NULL; index++)
        if (strcmp(part->name, name) == 0)
            return part_value(set, index, column).value;
    ck_abort_msg("there is no part %s", name);
    return NAN;
}

/* The fixture's channels have the types 20 to 25, and its sockets begin at CPUs 0 and 2. */
static uint64_t by_channel_and_cpu(const struct fake_event *event)
{
    uint64_t channel = event->attr.type >= 20 ? event->attr.type - 19 : 0;
    return 1000 * channel + 100 * (uint64_t)(event->cpu + 1);
}

static const char *const reads_and_cycles = "uncore_imc/event=0x04,umask=0x03/,cycles";

TEST(memory_controllers_split_by_socket_and_by_channel)
{
    fake_machine("skylake-sp");
    hpc_target *all = all_cpus();
    hpc_counters *set = count_a_second(reads_and_cycles, all, HPC_SPLIT_SOCKET, by_channel_and_cpu);
    ck_assert_double_eq(named_part(set, "socket0", 0), 21600);
    ck_assert_double_eq(named_part(set, "socket1", 0), 22800);
    ck_assert_double_eq(named_part(set, "socket1", 1), 700);
    ck_assert_double_eq(value_at(set, 0).value, 44400);
    ck_assert_uint_eq(value_at(set, 0).flags, 0);
    hpc_counters_close(set);

    set = count_a_second(reads_and_cycles, all, HPC_SPLIT_CHANNEL, by_channel_and_cpu);
    ck_assert_double_eq(named_part(set, "socket1/uncore_imc_2", 0), 3300);
    ck_assert(isnan(named_part(set, "socket1/uncore_imc_2", 1)));
    ck_assert_double_eq(named_part(set, "other", 1), 1000);
    hpc_counters_close(set);
    hpc_target_close(all);
}

static int refuse_one_box(const struct fake_event *event)
{
    return event->attr.type == 25 && event->cpu == 2 ? -ENOENT : 0;
}

static int refuse_all_boxes(const struct fake_event *event)
{
    return event->attr.type >= 20 ? -ENOENT : 0;
}

TEST(a_box_without_a_device_is_skipped_unless_all_are_so)
{
    fake_machine("skylake-sp");
    fake_kernel.refuse = refuse_one_box;
    hpc_counters *set = count_a_second(reads_and_cycles, NULL, HPC_SPLIT_NONE, by_channel_and_cpu);
    ck_assert_double_eq(value_at(set, 0).value, 44400 - 6300);
    ck_assert_uint_eq(value_at(set, 0).flags, HPC_VALUE_MACHINE_WIDE);
    ck_assert_uint_eq(value_at(set, 1).flags, 0);
    hpc_counters_close(set);
    fake_kernel.refuse = refuse_all_boxes;
    ck_assert_ptr_null(hpc_counters_open(reads_and_cycles, NULL));
}

TEST(only_online_cpus_are_opened)
{
    fake_machine("skylake-sp");
    fake_file("/sys/devices/system/cpu/online", "0,2\n");
    hpc_target *all = all_cpus();
    hpc_counters *set = count_a_second("cycles", all, HPC_SPLIT_CPU, by_channel_and_cpu);
    ck_assert_double_eq(value_at(set, 0).value, 400);
    ck_assert_str_eq(hpc_counters_part(set, 1)->name, "cpu2");
    ck_assert_ptr_null(hpc_counters_part(set, 2));
    hpc_counters_close(set);
    hpc_target_close(all);
}

static void let_count(int cpu, uint64_t count, uint64_t enabled, uint64_t running)
{
    for (size_t i = 0; i < fake_kernel.count; i++) {
        struct fake_event *event = &fake_kernel.events[i];
        if (event->closed || event->cpu != cpu)
            continue;
        event->count += count;
        event->time_enabled += enabled;
        event->time_running += running;
    }
}

TEST(each_cpu_is_scaled_by_its_own_share)
{
    fake_machine("skylake-sp");
    hpc_target *three = open_target((struct hpc_target_opts){.cpus = "0-2"});
    hpc_counters *set =
        open_set("cycles", (struct hpc_counters_opts){.target = three, .split = HPC_SPLIT_CPU});
    ASSERT_OK(hpc_counters_start(set));
    let_count(0, 100, 1000000, 1000000);
    let_count(1, 25, 1000000, 125000);
    let_count(2, 0, 1000000, 0);
    ASSERT_OK(hpc_counters_stop(set));
    ck_assert_uint_eq(part_value(set, 0, 0).flags, 0);
    ck_assert_double_eq(part_value(set, 1, 0).value, 200);
    ck_assert(isnan(part_value(set, 2, 0).value));
    struct hpc_value total = value_at(set, 0);
    ck_assert_double_eq(total.value, 450);
    ck_assert_uint_eq(total.raw, 125);
    ck_assert_float_eq(total.coverage, 0.375F);
    ck_assert_uint_eq(total.flags, HPC_VALUE_ESTIMATED);
    hpc_counters_close(set);
    hpc_target_close(three);
}

TEST(an_event_that_never_had_a_counter_is_absent_with_the_reason)
{
    fake_machine("skylake-sp");
    fake_file("/proc/sys/kernel/nmi_watchdog", "1\n");
    hpc_counters *set = open_set("cycles", (struct hpc_counters_opts){0});
    char text[2048] = "";
    ASSERT_OK(hpc_counters_start(set));
    let_count(-1, 0, 1000000000, 0);
    ASSERT_OK(hpc_counters_stop(set));
    ck_assert(isnan(value_at(set, 0).value));
    FILE *stream = fmemopen(text, sizeof text - 1, "w");
    ASSERT_OK(hpc_counters_print(set, stream));
    fclose(stream);
    ASSERT_CONTAINS(text, "watchdog");
    hpc_counters_close(set);
}

static uint64_t a_hundred(const struct fake_event *event)
{
    (void)event;
    return 100;
}

/* Eight events open as two groups of four, and the watchdog leaves three counters. */
TEST(the_halves_of_a_group_too_large_to_open_are_confirmed_too)
{
    fake_machine("skylake-sp");
    fake_kernel.counters = 4;
    fake_kernel.free_counters = 3;
    hpc_counters *set =
        count_a_second("sum=r11+r12+r13+r14+r15+r16+r17+r18", NULL, HPC_SPLIT_NONE, a_hundred);
    ck_assert_double_eq(value_at(set, 0).value, 800);
    ck_assert_float_eq(value_at(set, 0).coverage, 0.25F);
    hpc_counters_close(set);
}

static bool share_a_group(uint64_t config, uint64_t other_config)
{
    const struct fake_event *const end = fake_kernel.events + fake_kernel.count;
    for (const struct fake_event *a = fake_kernel.events; a < end; a++)
        for (const struct fake_event *b = fake_kernel.events; b < end; b++)
            if (!a->closed && a->leader == b->leader && a->attr.config == config &&
                b->attr.config == other_config)
                return true;
    return false;
}

static const struct {
    const char *machine;
    size_t counters, free_counters;
    const char *what;
    uint64_t ratios[3][2];
} crowded[] = {
    {"sapphire-rapids-guest",
     2,
     8,
     "a=r11/r12,b=r11/r13,c=r14/r13",
     {{0x11, 0x12}, {0x11, 0x13}, {0x14, 0x13}}},
    {"sapphire-rapids-guest", 2, 8, "ipc,branch-miss-ratio,llc-mpki", {{1, 0}, {5, 4}, {3, 1}}},
    {"zen4-guest", 5, 8, "caches", {{0xe860, 0x729}, {0x964, 0xff64}, {0x4843, 0x5e43}}},
    {"zen4-guest", 6, 5, "caches", {{0xe860, 0x729}, {0x964, 0xff64}, {0x4843, 0x5e43}}},
    {"skylake-sp", 4, 8, "a=r11+r12+r13+r14+r15,b=r11/r15", {{0x11, 0x15}}},
};

TEST_EACH(a_ratio_stays_in_one_group_on_few_counters, HPCI_COUNT_OF(crowded))
{
    fake_machine(crowded[_i].machine);
    fake_kernel.counters = crowded[_i].counters;
    fake_kernel.free_counters = crowded[_i].free_counters;
    hpc_counters *set = count_a_second(crowded[_i].what, NULL, HPC_SPLIT_NONE, a_hundred);
    for (size_t i = 0; i < 3 && crowded[_i].ratios[i][0]; i++) {
        ck_assert_msg(share_a_group(crowded[_i].ratios[i][0], crowded[_i].ratios[i][1]),
                      "ratio %zu of %s is parted", i, crowded[_i].what);
        ck_assert(value_at(set, i).value > 0);
    }
    hpc_counters_close(set);
}

TEST_EACH(a_zero_is_not_exact_where_a_host_may_filter_the_event, 2)
{
    fake_machine(_i ? "sapphire-rapids-guest" : "sapphire-rapids");
    hpc_counters *set = open_set("tlb-walks,itlb-walks", (struct hpc_counters_opts){0});
    ASSERT_OK(hpc_counters_start(set));
    fake_second(a_hundred);
    if (!_i)
        fake_kernel.events[fake_kernel.count - 2].count = 0;
    ASSERT_OK(hpc_counters_stop(set));
    ck_assert_double_eq(value_at(set, 0).value, 0);
    ck_assert_uint_eq(value_at(set, 0).flags, _i ? HPC_VALUE_ESTIMATED : 0);
    ck_assert_uint_eq(value_at(set, 1).flags, 0);
    ck_assert_int_eq(has_note(set, "may filter events"), _i);

    /* Once an event has counted, its zeros are true. */
    ASSERT_OK(hpc_counters_clear(set));
    ASSERT_OK(hpc_counters_start(set));
    let_count(-1, 0, 1000, 1000);
    ASSERT_OK(hpc_counters_stop(set));
    ck_assert_double_eq(value_at(set, 1).value, 0);
    ck_assert_uint_eq(value_at(set, 1).flags, 0);
    hpc_counters_close(set);
}

static struct hpc_value after_reading(hpc_counters *set, uint64_t level)
{
    let_count(-1, 0, 1000, 1000);
    let_count(1, 0, 1000, 1000);
    fake_kernel.events[fake_kernel.count - 1].count = level;
    return value_at(set, 0);
}

TEST_EACH(an_event_that_sysfs_calls_a_snapshot_is_a_level, 2)
{
    fake_machine("no-pmu");
    fake_file("/sys/bus/event_source/devices/msr/events/cpu_thermal_margin", "event=0x07\n");
    fake_file("/sys/bus/event_source/devices/msr/events/cpu_thermal_margin.snapshot", "1\n");
    hpc_target *cpu = _i ? open_target((struct hpc_target_opts){.cpus = "1"}) : NULL;
    hpc_counters *set =
        open_set("msr/cpu_thermal_margin/", (struct hpc_counters_opts){.target = cpu});
    ck_assert_int_eq(hpc_counters_column(set, 0)->kind, HPC_COLUMN_LEVEL);
    ASSERT_OK(hpc_counters_start(set));
    ck_assert_double_eq(after_reading(set, 40).value, 40);
    ck_assert_double_eq(after_reading(set, 25).value, 25);
    /* The driver's answer when the sensor has no reading. */
    ck_assert(isnan(after_reading(set, UINT64_MAX).value));
    ck_assert_double_eq(after_reading(set, 30).value, 30);
    hpc_counters_close(set);
    hpc_target_close(cpu);
}

TEST_EACH(one_core_type_s_events_are_not_exact_once_they_take_turns, 2)
{
    fake_machine("alder-lake");
    fake_kernel.counters = _i ? 5 : 6;
    hpc_counters *set =
        count_a_second("p-core-flops,branch-miss-ratio,topdown", NULL, HPC_SPLIT_NONE, a_hundred);
    ck_assert_uint_eq(value_at(set, 0).flags, _i ? HPC_VALUE_ESTIMATED : 0);
    ck_assert_int_eq(has_note(set, "events of cpu_core alone take turns"), _i);
    hpc_counters_close(set);
}

TEST(rows_by_event_need_one_core_type_named)
{
    fake_machine("alder-lake");
    struct hpc_collector_opts opts = {sizeof opts, .every_event = "cycles", .every_count = 100000};
    ck_assert_ptr_null(hpc_collector_open("page-faults", NULL, &opts));
    ASSERT_CONTAINS(hpc_last_error(), "name one type's event");
    opts.every_event = "cpu_atom/cycles/";
    hpc_collector *collector = hpc_collector_open("cpu_atom/instructions/", NULL, &opts);
    ck_assert_msg(collector, "%s", hpc_last_error());
    hpc_collector_close(collector);
}

TEST_EACH(registers_are_read_directly_only_with_one_core_type, 2)
{
    fake_machine(_i ? "alder-lake" : "skylake-sp");
    hpc_counters_close(open_set("cycles", (struct hpc_counters_opts){0}));
    ck_assert_uint_eq(fake_kernel.maps, _i ? 0 : 1);
}

static void lap_after(hpc_counters *set, int milliseconds)
{
    nap(milliseconds);
    value_at(set, 0);
}

TEST(a_cpu_that_goes_offline_keeps_its_counts_and_is_opened_again)
{
    fake_machine("skylake-sp");
    hpc_target *second = open_target((struct hpc_target_opts){.cpus = "1"});
    hpc_counters *set = open_set("cycles", (struct hpc_counters_opts){.target = second});
    ASSERT_OK(hpc_counters_start(set));
    let_count(1, 500, 1000, 1000);
    lap_after(set, 0);
    size_t opens = fake_kernel.count;
    fake_file("/sys/devices/system/cpu/cpu1/online", "0\n");
    lap_after(set, 11);
    ck_assert(has_note(set, "CPU 1 went offline"));
    ck_assert_uint_eq(fake_kernel.count, opens);

    fake_file("/sys/devices/system/cpu/cpu1/online", "1\n");
    lap_after(set, 11);
    ck_assert_uint_eq(fake_kernel.count, opens + 1);
    let_count(1, 30, 100, 100);
    ck_assert_double_eq(value_at(set, 0).value, 530);
    hpc_counters_close(set);
    hpc_target_close(second);
}

static int refusals;

static ssize_t refuse_at_first(int fd, void *buffer, size_t size)
{
    return refusals-- > 0 ? -ECHILD : read(fd, buffer, size);
}

TEST(a_read_is_tried_again_while_a_child_is_half_gone)
{
    NEED_COUNTERS();
    hpc_target *self = open_target((struct hpc_target_opts){0});
    hpc_counters *set =
        open_set(hits_and("task-clock"), (struct hpc_counters_opts){.target = self});
    hpci_perf_use(&(struct hpci_perf_kernel){.read = refuse_at_first});
    ASSERT_OK(hpc_counters_start(set));
    hit(9);
    refusals = 40;
    ASSERT_OK(hpc_counters_stop(set));
    ck_assert_int_lt(refusals, 0);
    ck_assert_uint_eq(value_at(set, 0).raw, 9);
    hpc_counters_close(set);
    hpc_target_close(self);
}

static int stalls;

static ssize_t read_and_stall(int fd, void *buffer, size_t size)
{
    ssize_t result = read(fd, buffer, size);
    if (stalls-- > 0) {
        nap(200);
        hit(5);
    }
    return result;
}

TEST(counts_and_clock_are_read_again_after_a_stall_between_them)
{
    NEED_COUNTERS();
    hpc_target *self = open_target((struct hpc_target_opts){0});
    hpc_counters *set = open_set(hits_and(""), (struct hpc_counters_opts){.target = self});
    hpci_perf_use(&(struct hpci_perf_kernel){.read = read_and_stall});
    ASSERT_OK(hpc_counters_start(set));
    stalls = 1;
    ASSERT_OK(hpc_counters_stop(set));
    ck_assert_double_ge(hpc_counters_seconds(set), 0.2);
    ck_assert_uint_eq(value_at(set, 0).raw, 5);
    hpc_counters_close(set);
    hpc_target_close(self);
}

static bool evicted;

static ssize_t read_nothing_if_evicted(int fd, void *buffer, size_t size)
{
    return evicted ? 0 : read(fd, buffer, size);
}

TEST(a_pinned_event_that_lost_its_counter_is_not_a_zero)
{
    NEED_COUNTERS();
    hpc_counters *set = open_set("page-faults:D", (struct hpc_counters_opts){0});
    hpci_perf_use(&(struct hpci_perf_kernel){.read = read_nothing_if_evicted});
    evicted = true;
    ASSERT_OK(hpc_counters_start(set));
    ASSERT_OK(hpc_counters_stop(set));
    ck_assert(isnan(value_at(set, 0).value));
    ck_assert(has_note(set, "pinned"));
    hpc_counters_close(set);
}
