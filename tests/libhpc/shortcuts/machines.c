/* Every built-in shortcut on every stand-in machine: each open, and the value from given counts. */
#include "machine/host.h"
#include "tests/support/fake_kernel.h"
#include "tests/support/unit.h"

#include <hpc/hpc.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

static const char *const machines[] = {
    "skylake-sp",
    "icelake-sp",
    "sapphire-rapids",
    "sapphire-rapids-6.1",
    "granite-rapids",
    "coffee-lake",
    "alder-lake",
    "zen2",
    "zen3",
    "zen4",
    "zen4-6.1",
    "zen5",
    "grace",
    "yitian",
    "imx8mm",
    "big-little",
    "future",
    "no-pmu",
    "ryzen-zen3",
    "meteor-lake",
    "lunar-lake",
    "arrow-lake",
    "arrow-lake-h",
    "arrow-lake-h-6.12",
    "panther-lake",
    "sierra-forest",
    "clearwater-forest",
    "granite-rapids-6.8",
    "xeon-max",
    "sapphire-rapids-guest",
    "zen4-guest",
    "neoverse-n1-guest",
    "neoverse-v1",
    "neoverse-v3",
    "cobalt-guest",
    "ampere-one",
};

enum {
    MACHINE_CPUS = 4
};

struct wanted_open {
    uint32_t type;
    uint64_t config;
    int cpu; /* -1 unless it is machine-wide */
    uint64_t count;
};

static struct {
    char label[128];
    double value; /* NaN for any */
    bool per_second;
    bool estimated;
    struct wanted_open opens[128];
    size_t count;
} wanted;

static void parse_expectation(char *text)
{
    const char *const value = strtok(text, " \n");

    wanted.estimated = *value == '~';
    wanted.value = strcmp(value, "any") == 0 ? NAN : strtod(value + wanted.estimated, NULL);
    wanted.per_second = strchr(value, '/');
    wanted.count = 0;
    for (char *word; (word = strtok(NULL, " \n"));) {
        struct wanted_open *const open = &wanted.opens[wanted.count++];
        open->type = (uint32_t)strtoul(word, &word, 0);
        open->config = strtoull(word + 1, &word, 0);
        open->cpu = *word == '@' ? (int)strtol(word + 1, &word, 0) : -1;
        open->count = strtoull(word + 1, NULL, 0);
    }
}

/* Returns the number of lines in the file, and sets *found to that of the shortcut's. */
static size_t read_expectation(const char *root, const char *shortcut, size_t *found)
{
    char line[PATH_MAX];
    size_t lines = 0;

    snprintf(line, sizeof line, "%s/expected", root);
    FILE *const file = fopen(line, "re");
    ck_assert_ptr_nonnull(file);
    for (*found = 0; fgets(line, sizeof line, file); lines++) {
        if (strncmp(line, shortcut, strlen(shortcut)) == 0 && line[strlen(shortcut)] == ' ') {
            parse_expectation(line + strlen(shortcut));
            ++*found;
        }
    }
    fclose(file);
    return lines;
}

static bool is_open(const struct fake_event *event, const struct wanted_open *open)
{
    return event->attr.type == open->type && event->attr.config == open->config &&
           (open->cpu < 0 || event->cpu == open->cpu);
}

static uint64_t given_count(const struct fake_event *event)
{
    for (size_t i = 0; i < wanted.count; i++)
        if (is_open(event, &wanted.opens[i]))
            return wanted.opens[i].count;
    return 0;
}

static bool is_counting(const struct fake_event *event)
{
    return !event->closed &&
           !(event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_DUMMY);
}

/* All but how it is read, started and inherited must be zero. */
static void check_attr(const struct fake_event *event, bool machine_wide)
{
    const struct perf_event_attr *const attr = &event->attr;
    const bool user_read =
        event->pmu && hpci_names_find(&event->pmu->formats, "rdpmc") && !machine_wide;
    const struct perf_event_attr plain = {
        .type = attr->type,
        .size = sizeof plain,
        .config = attr->config,
        .config1 = user_read ? attr->config1 & 2 : 0,
        .read_format = attr->read_format,
        .disabled = attr->disabled,
    };

    ck_assert_msg(memcmp((const void *)attr, (const void *)&plain, sizeof plain) == 0,
                  "%s: %u:%#llx has a stray field", wanted.label, attr->type, attr->config);
    ck_assert_int_eq(event->pid, machine_wide ? -1 : 0);
}

/* Returns the number of opens that the wanted one stands for. */
static size_t check_open(const struct wanted_open *open, bool all_cpus)
{
    const struct fake_event *last = NULL;
    unsigned seen = 0;
    unsigned due = 1U << (open->cpu + 1);

    for (size_t i = 0; i < fake_kernel.count; i++) {
        const struct fake_event *const event = &fake_kernel.events[i];
        if (!is_counting(event) || !is_open(event, open))
            continue;
        check_attr(event, all_cpus || open->cpu >= 0);
        seen |= 1U << (event->cpu + 1);
        last = event;
    }
    if (all_cpus && open->cpu < 0 && last) {
        due = 0;
        for (int cpu = 0; cpu < MACHINE_CPUS; cpu++)
            if (!last->pmu || !last->pmu->cpus.count || hpci_cpulist_has(&last->pmu->cpus, cpu))
                due |= 1U << (cpu + 1);
    }
    ck_assert_msg(seen == due, "%s: %u:%#llx is open on CPUs %#x, not %#x (bit 0 is a task)",
                  wanted.label, open->type, (unsigned long long)open->config, seen, due);
    return __builtin_popcount(due);
}

/* A shortcut's core events are one group for each core type and CPU. */
static void check_grouping(const struct fake_event *event)
{
    for (const struct fake_event *other = fake_kernel.events; other < event; other++)
        if (is_counting(other) && other->pmu == event->pmu && other->cpu == event->cpu &&
            other->leader != event->leader)
            ck_abort_msg("%s: its events are in several groups", wanted.label);
}

static void check_opens(bool all_cpus)
{
    size_t due = 0;
    size_t opened = 0;

    for (size_t i = 0; i < wanted.count; i++)
        due += check_open(&wanted.opens[i], all_cpus);
    for (size_t i = 0; i < fake_kernel.count; i++) {
        const struct fake_event *const event = &fake_kernel.events[i];
        opened += is_counting(event);
        if (is_counting(event) && event->pmu && event->pmu->kind == HPCI_PMU_CORE &&
            !wanted.estimated)
            check_grouping(event);
    }
    ck_assert_msg(opened == due, "%s: %zu opens, not %zu", wanted.label, opened, due);
}

static void check_value(hpc_counters *counters)
{
    struct hpc_value value;

    ASSERT_OK(hpc_counters_start(counters));
    fake_second(given_count);
    ASSERT_OK(hpc_counters_stop(counters));
    ck_assert_int_eq(hpc_counters_read(counters, &value, 1), 1);
    const double got = value.value * (wanted.per_second ? hpc_counters_seconds(counters) : 1);
    ck_assert_msg(isnan(wanted.value) || fabs(got - wanted.value) <= 1e-8 * wanted.value,
                  "%s is %.12g, not %.12g", wanted.label, got, wanted.value);
    const bool uncore = wanted.count && wanted.opens[0].cpu >= 0;
    ck_assert_int_eq(!!(value.flags & HPC_VALUE_MACHINE_WIDE), uncore);
    ck_assert_msg(!!(value.flags & HPC_VALUE_ESTIMATED) == wanted.estimated, "%s is %s",
                  wanted.label, wanted.estimated ? "no estimate" : "an estimate");
}

static void check_shortcut(const char *name, const hpc_target *target)
{
    const struct hpc_counters_opts opts = {.size = sizeof opts, .target = target};
    hpc_counters *const counters = hpc_counters_open(name, &opts);

    ck_assert_msg(counters, "%s: %s", wanted.label, hpc_last_error());
    check_opens(target);
    if (!target)
        check_value(counters);
    hpc_counters_close(counters);
    fake_kernel.count = 0;
}

/* A reason that ends in "; try NAME" or "; use NAME" must name something that works. */
static void check_advice(hpc_catalog *catalog)
{
    const char *const advice = strrchr(hpc_last_error(), ';');
    char name[64];

    if (advice && (sscanf(advice, "; try %63[a-zA-Z0-9-]", name) == 1 ||
                   sscanf(advice, "; use %63[a-zA-Z0-9-]", name) == 1))
        ck_assert_msg(hpc_catalog_check(catalog, name) >= 0, "%s suggests %s, which fails too",
                      wanted.label, name);
}

TEST_EACH(each_shortcut_opens_the_right_events, HPCI_COUNT_OF(machines))
{
    const char *const root = fake_machine(machines[_i]);
    hpc_catalog *const catalog = hpc_catalog_open(NULL, NULL);
    hpc_target *const all_cpus =
        hpc_target_open(&(struct hpc_target_opts){sizeof(struct hpc_target_opts), .cpus = "all"});
    size_t expectations = 0;
    size_t checked = 0;

    ck_assert_msg(catalog && all_cpus, "%s", hpc_last_error());
    for (const struct hpc_entry *entry;
         (entry = hpc_catalog_next(catalog))->kind == HPC_ENTRY_SHORTCUT;) {
        size_t lines = 0;
        snprintf(wanted.label, sizeof wanted.label, "%s on %s", entry->name, machines[_i]);
        expectations = read_expectation(root, entry->name, &lines);
        const bool applies = lines > 0;
        ck_assert_msg((hpc_catalog_check(catalog, entry->name) >= 0) == applies, "%s: %s",
                      wanted.label, applies ? hpc_last_error() : "it should be unavailable");
        if (!applies)
            check_advice(catalog);
        if (applies && wanted.count) {
            check_shortcut(entry->name, NULL);
            check_shortcut(entry->name, all_cpus);
        }
        checked += lines;
    }
    ck_assert_uint_eq(checked, expectations);
    hpc_target_close(all_cpus);
    hpc_catalog_close(catalog);
}

TEST(top_down_events_that_a_host_hides_are_not_blamed_on_the_cpu)
{
    fake_machine("sapphire-rapids-guest");
    ck_assert_ptr_null(hpc_counters_open("topdown", NULL));
    ASSERT_CONTAINS(hpc_last_error(), "virtual machine");
    ck_assert_ptr_null(hpc_counters_open("topdown-l2", NULL));
    ASSERT_CONTAINS(hpc_last_error(), "virtual machine");
}

static const struct {
    const char *machine, *what;
    size_t counters;
} sets[] = {
    {"skylake-sp", "topdown", 7},
    {"coffee-lake", "topdown", 5},
    {"grace", "topdown", 7},
    {"sapphire-rapids", "topdown,topdown-l2", 9},
    {"alder-lake", "caches", 10},
    {"alder-lake", "topdown,p-core-topdown-l2", 13},
    {"alder-lake", "topdown,x={cpu_core/topdown-retiring/}/{cpu_core/slots/}", 11},
};

TEST_EACH(a_set_opens_each_event_once, HPCI_COUNT_OF(sets))
{
    size_t opened = 0;

    fake_machine(sets[_i].machine);
    hpc_counters *const counters = hpc_counters_open(sets[_i].what, NULL);
    ck_assert_msg(counters, "%s", hpc_last_error());
    for (size_t i = 0; i < fake_kernel.count; i++)
        opened += is_counting(&fake_kernel.events[i]);
    ck_assert_uint_eq(opened, sets[_i].counters);
    hpc_counters_close(counters);
}

TEST(apple_s_cores_are_asked_to_leave_guests_out)
{
    fake_machine("apple-m1");
    hpc_counters *const counters = hpc_counters_open("cpi", NULL);

    ck_assert_msg(counters, "%s", hpc_last_error());
    ASSERT_OK(hpc_machine_check(HPC_CAN_COUNT_CPU));
    ck_assert_uint_ge(fake_kernel.count, 5);
    for (size_t i = 0; i < fake_kernel.count; i++)
        ck_assert(fake_kernel.events[i].attr.exclude_guest);
    hpc_counters_close(counters);
}
