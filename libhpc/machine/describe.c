/* hpc_machine_describe(). */
#include "base/error.h"
#include "base/text.h"
#include "kernel/perf.h"
#include "machine/constants.h"
#include "machine/topology.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    MOST_COUNTERS = 32,
    CPU_LIST_SIZE = 4096,
    /* Events that only a general counter takes: branches on x86, instructions on Arm. */
    INTEL_BRANCHES = 0xc4,
    AMD_BRANCHES = 0xc2,
    ARM_INSTRUCTIONS = 0x08,
};

struct description {
    struct hpc_machine machine; /* first, so that the two share an address */
    struct hpci_host host;
    struct hpci_topology topology;
    struct utsname system;
    HPCI_ARRAY(struct hpc_pmu) pmus;
    HPCI_ARRAY(struct hpc_constant) constants;
};

static const char *const memory_controllers[] = {
    "uncore_imc",     "uncore_imc_free_running", "amd_umc",  "amd_df",   "ali_drw",
    "nvidia_scf_pmu", "hisi_sccl*_ddrc*",        "imx8_ddr", "imx9_ddr", "arm_dmc620*",
    "uncore_hbm",
};

static enum hpc_pmu_kind public_kind(const struct hpci_pmu *pmu)
{
    for (size_t i = 0; i < HPCI_COUNT_OF(memory_controllers); i++)
        if (hpci_pmu_is_called(pmu, memory_controllers[i]))
            return HPC_PMU_MEMORY;
    if (hpci_starts_with(pmu->name, "power"))
        return HPC_PMU_POWER;
    switch (pmu->kind) {
    case HPCI_PMU_CORE:
        return HPC_PMU_CORE;
    case HPCI_PMU_UNCORE:
        return HPC_PMU_UNCORE;
    case HPCI_PMU_SOFTWARE:
        return HPC_PMU_SOFTWARE;
    default:
        return HPC_PMU_OTHER;
    }
}

/* How many of the events the kernel takes into one group. Arm checks the size of a disabled group
 * only if it is to be enabled on exec. */
static int largest_group(const struct hpci_pmu *pmu, const uint64_t *configs, int count)
{
    int fds[MOST_COUNTERS];
    int size = 0;

    for (int i = 0; i < count && size < MOST_COUNTERS; i++) {
        const struct perf_event_attr attr = {
            .type = pmu->type,
            .config = configs[i],
            .disabled = size == 0,
            .enable_on_exec = size == 0,
            .exclude_kernel = 1,
            .exclude_hv = 1,
        };
        fds[size] = hpci_perf_open(&attr, 0, -1, size ? fds[0] : -1, 0);
        size += fds[size] >= 0;
    }
    for (int i = size - 1; i >= 0; i--)
        hpci_perf_close(fds[i]);
    return size;
}

/* Asks the kernel, because a hypervisor may pass on fewer counters than the chip has. */
static void count_counters(struct hpc_pmu *out, const struct hpci_pmu *pmu, const char *id)
{
    /* What the fixed counters take: instructions, cycles and reference cycles; on Arm, cycles. */
    static const uint64_t intel_fixed[] = {0xc0, 0x3c, 0x300};
    static const uint64_t arm_fixed[] = {0x11};
    const bool intel = hpci_identity_matches(id, "intel");
    const bool arm = hpci_identity_matches(id, "arm");
    const int fixed = intel ? (int)HPCI_COUNT_OF(intel_fixed) : arm;
    uint64_t configs[MOST_COUNTERS];

    for (int i = 0; i < MOST_COUNTERS; i++)
        configs[i] = intel ? INTEL_BRANCHES : arm ? ARM_INSTRUCTIONS : AMD_BRANCHES;
    out->counters = largest_group(pmu, configs, MOST_COUNTERS);
    if (!out->counters || out->counters + fixed > MOST_COUNTERS)
        return;
    memcpy(configs + out->counters, intel ? intel_fixed : arm_fixed, fixed * sizeof *configs);
    out->fixed_counters = largest_group(pmu, configs, out->counters + fixed) - out->counters +
                          (hpci_names_find(&pmu->events, "slots") != NULL);
}

static int describe_pmus(struct description *all)
{
    struct hpci_pmus *const pmus = hpci_host_pmus(&all->host);
    char cpus[CPU_LIST_SIZE];

    HPCI_EACH(pmu, pmus) {
        hpci_host_load(&all->host, pmu);
        hpci_cpulist_format(&pmu->cpus, cpus, sizeof cpus);
        char *const copy = strdup(cpus);
        struct hpc_pmu out = {.name = pmu->name, .cpus = copy, .kind = public_kind(pmu)};
        if (out.kind == HPC_PMU_CORE)
            count_counters(&out, pmu, all->machine.id);
        if (!copy || HPCI_PUSH(&all->pmus, out) != 0) {
            free(copy);
            return hpci_fail_memory();
        }
    }
    return 0;
}

static int describe_constants(struct description *all)
{
    for (const struct hpci_constant *constant = hpci_constants; constant->name; constant++) {
        const struct hpc_constant out = {constant->name, constant->read(&all->host)};
        if (out.value > 0 && HPCI_PUSH(&all->constants, out) < 0)
            return hpci_fail_memory();
    }
    return 0;
}

static void describe_processor(struct description *all)
{
    const struct hpci_identity *const identity = hpci_host_identity(&all->host);
    struct hpc_machine *const machine = &all->machine;

    uname(&all->system);
    machine->model = identity->model;
    machine->id = identity->id;
    machine->architecture = all->system.machine;
    machine->kernel = all->system.release;
    machine->is_virtual = identity->is_virtual;
    machine->socket_count = all->topology.socket_count;
    machine->core_count = all->topology.core_count;
    machine->node_count = all->topology.node_count;
    machine->memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    HPCI_EACH(cpu, &all->topology.cpus)
        if (cpu->max_hz > machine->max_hz)
            machine->max_hz = cpu->max_hz;
    machine->base_hz = 1000 * hpci_sysfs_number(0, HPCI_CPU_DIR "/cpu0/cpufreq/base_frequency");
    if (!machine->base_hz)
        machine->base_hz =
            1000000 * hpci_sysfs_number(0, HPCI_CPU_DIR "/cpu0/acpi_cppc/nominal_freq");
    /* Without frequency scaling, the present rate is the only one. */
    if (!machine->base_hz && !machine->max_hz)
        machine->base_hz = identity->current_hz;
}

static void *point_at_each(const void *items, size_t count, size_t size)
{
    const void **const pointers = calloc(count + 1, sizeof *pointers);

    for (size_t i = 0; pointers && i < count; i++)
        pointers[i] = (const char *)items + i * size;
    return pointers;
}

#define POINT_AT_EACH(array) point_at_each((array).items, (array).count, sizeof *(array).items)

static int publish_lists(struct description *all)
{
    struct hpc_machine *const machine = &all->machine;

    machine->cpus = POINT_AT_EACH(all->topology.cpus);
    machine->cpu_count = all->topology.cpus.count;
    machine->caches = POINT_AT_EACH(all->topology.caches);
    machine->cache_count = all->topology.caches.count;
    machine->pmus = POINT_AT_EACH(all->pmus);
    machine->pmu_count = all->pmus.count;
    machine->constants = POINT_AT_EACH(all->constants);
    machine->constant_count = all->constants.count;
    if (!machine->cpus || !machine->caches || !machine->pmus || !machine->constants)
        return hpci_fail_memory();
    return 0;
}

const struct hpc_machine *hpc_machine_describe(void)
{
    struct description *const all = calloc(1, sizeof *all);

    if (!all) {
        hpci_fail_memory();
        return NULL;
    }
    if (hpci_topology_read(&all->topology) == 0 && hpci_topology_read_caches(&all->topology) == 0) {
        describe_processor(all);
        if (describe_pmus(all) == 0 && describe_constants(all) == 0 && publish_lists(all) == 0)
            return &all->machine;
    }
    hpc_machine_free(&all->machine);
    return NULL;
}

void hpc_machine_free(const struct hpc_machine *machine)
{
    struct description *const all = (struct description *)machine;

    if (!all)
        return;
    free((void *)machine->cpus);
    free((void *)machine->caches);
    free((void *)machine->pmus);
    free((void *)machine->constants);
    HPCI_EACH(pmu, &all->pmus)
        free((void *)pmu->cpus);
    HPCI_ARRAY_FREE(&all->pmus);
    HPCI_ARRAY_FREE(&all->constants);
    hpci_topology_free(&all->topology);
    hpci_host_free(&all->host);
    free(all);
}
