/* PAPI refuses even software events on a CPU that libpfm does not know, such as Zen 5 with libpfm
 * 4.13, because it insists on a core PMU. LIBPFM_FORCE_PMU is no cure: it hides the software
 * events. So this takes the place of libpfm's function and, where there is no core PMU, passes off
 * the kernel's generic one as it. PAPI's way of counting stays the same. */
#include <dlfcn.h>
#include <perfmon/pfmlib.h>
#include <stdbool.h>

static pfm_err_t ask_libpfm(pfm_pmu_t pmu, pfm_pmu_info_t *info)
{
    __typeof__(ask_libpfm) *const original = dlsym(RTLD_NEXT, "pfm_get_pmu_info");
    return original(pmu, info);
}

static bool knows_a_core_pmu(void)
{
    for (pfm_pmu_t pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++) {
        pfm_pmu_info_t info = {.size = sizeof info};
        if (ask_libpfm(pmu, &info) == PFM_SUCCESS && info.is_present &&
            info.type == PFM_PMU_TYPE_CORE)
            return true;
    }
    return false;
}

pfm_err_t pfm_get_pmu_info(pfm_pmu_t pmu, pfm_pmu_info_t *output)
{
    const pfm_err_t result = ask_libpfm(pmu, output);
    if (result == PFM_SUCCESS && pmu == PFM_PMU_PERF_EVENT && !knows_a_core_pmu())
        output->type = PFM_PMU_TYPE_CORE;
    return result;
}
