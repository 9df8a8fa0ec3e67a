#include "monster/registers/arm.h"

#include <limits.h>
#include <stdio.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "monster/registers/cpus.h"

enum {
    FILE_LIMIT = 64
};

static int read_number(const char *path, uint64_t *value)
{
    struct hpci_buffer text = {0};
    int status = hpci_read_file(path, FILE_LIMIT, &text);

    if (status >= 0)
        status = hpci_parse_u64(text.data ? hpci_trim(text.data) : "", value);
    hpci_buffer_free(&text);
    return status;
}

static const struct hpc_pmu *pmu_of(const struct hpc_machine *machine, int cpu)
{
    for (size_t i = 0; i < machine->pmu_count; i++)
        if (machine->pmus[i]->kind == HPC_PMU_CORE && cpus_include(machine->pmus[i]->cpus, cpu))
            return machine->pmus[i];
    return NULL;
}

static int explain_no_counters(void)
{
    const int status = hpc_machine_check(HPC_CAN_COUNT_CPU);

    return status < 0 ? status : hpci_fail(ENODEV, "the kernel has no PMU for this CPU");
}

/* The kernel gives 0 for a PMU that lacks the register. */
static int read_capability(const struct hpc_pmu *pmu, const char *file, uint64_t *value)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "/sys/bus/event_source/devices/%s/caps/%s", pmu->name, file);
    if (read_number(path, value) < 0 || *value == 0)
        return hpci_fail(ENODATA, "the PMU does not report it; that takes PMUv3 of Armv8.4 and a "
                                  "kernel that passes it on");
    return 0;
}

int arm_read(const struct hpc_machine *machine, const struct register_definition *definition,
             int cpu, uint64_t *value)
{
    const struct hpc_pmu *pmu = pmu_of(machine, cpu);
    char path[PATH_MAX];

    if (definition->source == REGISTER_ARM_HIDDEN)
        return hpci_fail(EPERM, "Linux hides its PMU fields from programs; `monster info` shows "
                                "what the PMU can do");
    if (definition->source == REGISTER_ARM_ID) {
        snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/regs/identification/%s", cpu,
                 definition->file);
        return read_number(path, value);
    }
    if (pmu && definition->source == REGISTER_ARM_PMU)
        return read_capability(pmu, definition->file, value);
    if (!pmu || pmu->counters <= 0)
        return explain_no_counters();
    *value = (uint64_t)pmu->counters;
    return 0;
}
