/* The order of the checks, and the CPUs that they run on. */
#include "cli/exit.h"
#include "monster/selftest/selftest.h"

#include <hpc/events.h>
#include <sched.h>
#include <string.h>

enum {
    MAX_CPUS = 8192,
    MASK_SETS = MAX_CPUS / CPU_SETSIZE
};

/* The environment can ask for simulation too. */
static void plan_workloads(struct selftest *test)
{
    if (test->simulates)
        or_die(hpc_machine_check(HPC_CAN_SIMULATE));
    hpc_counters *const set = selftest_open(test, "instructions");
    const char *const model = set ? hpc_counters_model(set) : NULL;

    if (!set && test->simulates)
        die_with_last_error();
    test->simulates = model != NULL;
    workloads_plan(test->workloads, test->machine, model);
    hpc_counters_close(set);
}

static void add_shortcut(struct selftest *test, const char *name)
{
    or_die(HPCI_PUSH(&test->shortcuts, NULL));
    test->shortcuts.items[test->shortcuts.count - 1] = must(strdup(name));
}

static void list_shortcuts(struct selftest *test)
{
    const struct hpc_catalog_opts opts = {.size = sizeof opts,
                                          .shortcut_file = test->shortcut_file,
                                          .flags = test->simulates ? HPC_COUNTERS_SIMULATE : 0};
    hpc_catalog *const catalog = hpc_catalog_open(NULL, &opts);

    if (!catalog)
        die_with_last_error();
    /* The events that shortcut files define have a formula, and the kernel's own have none. */
    for (const struct hpc_entry *entry; (entry = hpc_catalog_next(catalog));)
        if (entry->kind == HPC_ENTRY_SHORTCUT ||
            (entry->kind == HPC_ENTRY_HARDWARE && *entry->formula))
            add_shortcut(test, entry->name);
    hpc_catalog_close(catalog);
}

/* A shortcut for one of Intel's core types is held to the checks of the plain one. */
static void check_list(struct selftest *test, const struct check *checks)
{
    const bool on_e_core = *test->pmu && strcmp(test->pmu, "cpu_core") != 0;
    char name[64];

    for (const struct check *check = checks; check->name; check++) {
        selftest_check(test, check, check->name);
        snprintf(name, sizeof name, "%c-core-%s", on_e_core ? 'e' : 'p', check->name);
        if (selftest_has_shortcut(test, name))
            selftest_check(test, check, name);
    }
}

static bool move_to(long cpu)
{
    cpu_set_t mask[MASK_SETS] = {0};

    CPU_SET_S((size_t)cpu, sizeof mask, mask);
    return sched_setaffinity(0, sizeof mask, mask) == 0;
}

/* Takes a list such as "0-3,8". */
static bool move_to_one_of(const char *cpus, const cpu_set_t *allowed)
{
    for (char *end; *cpus; cpus = end + (*end != '\0')) {
        long cpu = strtol(cpus, &end, 10);
        const long last = *end == '-' ? strtol(end + 1, &end, 10) : cpu;
        for (; cpu <= last && cpu < MAX_CPUS; cpu++)
            if (CPU_ISSET_S((size_t)cpu, MASK_SETS * sizeof *allowed, allowed) && move_to(cpu))
                return true;
    }
    return false;
}

static void check_core(struct selftest *test)
{
    check_list(test, core_checks);
    selftest_check_mechanisms(test);
}

static size_t count_core_types(const struct hpc_machine *machine)
{
    size_t count = 0;

    for (size_t i = 0; i < machine->pmu_count; i++)
        count += machine->pmus[i]->kind == HPC_PMU_CORE;
    return count;
}

static void check_core_types(struct selftest *test, const cpu_set_t *allowed)
{
    for (size_t i = 0; i < test->machine->pmu_count; i++) {
        const struct hpc_pmu *const pmu = test->machine->pmus[i];
        if (pmu->kind != HPC_PMU_CORE)
            continue;
        test->pmu = pmu->name;
        if (move_to_one_of(pmu->cpus, allowed))
            check_core(test);
        else
            selftest_skip(test, "every event", "this process may run on no CPU of that type");
    }
    test->pmu = "";
}

static void skip_the_rest(struct selftest *test)
{
    HPCI_EACH(name, &test->shortcuts) {
        bool has_result = false;
        HPCI_EACH(result, &test->results)
            has_result |= strcmp(result->name, *name) == 0;
        if (!has_result)
            selftest_skip(test, *name, "there is no workload with a known value for it");
    }
}

/* The thread stays on one CPU, which keeps its caches warm and its memory near. */
void selftest_run(struct selftest *test)
{
    cpu_set_t allowed[MASK_SETS] = {0};

    test->pmu = "";
    plan_workloads(test);
    list_shortcuts(test);
    sched_getaffinity(0, sizeof allowed, allowed);
    move_to(sched_getcpu());
    if (!test->simulates && count_core_types(test->machine) > 1)
        check_core_types(test, allowed);
    else
        check_core(test);
    check_list(test, memory_checks);
    check_list(test, software_checks);
    skip_the_rest(test);
    sched_setaffinity(0, sizeof allowed, allowed);
}
