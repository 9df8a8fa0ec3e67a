#include "machine/host.h"

#include "base/text.h"

#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

const struct hpci_identity *hpci_host_identity(struct hpci_host *host)
{
    if (!host->identified)
        hpci_identity_read(&host->identity);
    host->identified = true;
    return &host->identity;
}

struct hpci_pmus *hpci_host_pmus(struct hpci_host *host)
{
    struct hpci_names names;

    if (host->listed)
        return &host->pmus;
    host->listed = true;
    hpci_sysfs_list(&names, HPCI_PMU_DIR);
    HPCI_EACH(name, &names) {
        struct hpci_pmu pmu = {.core_type = -1};
        if (snprintf(pmu.name, sizeof pmu.name, "%s", *name) < (int)sizeof pmu.name)
            HPCI_PUSH(&host->pmus, pmu);
    }
    hpci_names_free(&names);
    return &host->pmus;
}

static bool is_core(const struct hpci_pmu *pmu)
{
    return strcmp(pmu->name, "cpu") == 0 ||
           (!hpci_starts_with(pmu->name, "uncore_") &&
            hpci_sysfs_probe(HPCI_PMU_DIR "/%s/cpus", pmu->name) == 0);
}

static enum hpci_pmu_kind classify(struct hpci_pmu *pmu)
{
    if (is_core(pmu)) {
        hpci_cpulist_read(&pmu->cpus, HPCI_PMU_DIR "/%s/cpus", pmu->name);
        return HPCI_PMU_CORE;
    }
    /* Arm SPE's cpumask only says which CPUs have it. */
    if (!hpci_starts_with(pmu->name, "arm_spe") &&
        hpci_cpulist_read(&pmu->cpus, HPCI_PMU_DIR "/%s/cpumask", pmu->name) == 0)
        return HPCI_PMU_UNCORE;
    if (pmu->type == PERF_TYPE_SOFTWARE || pmu->type == PERF_TYPE_TRACEPOINT ||
        pmu->type == PERF_TYPE_BREAKPOINT || hpci_name_ends_with(pmu->name, "probe"))
        return HPCI_PMU_SOFTWARE;
    return HPCI_PMU_OTHER;
}

/* NAME.scale, NAME.unit and their like describe an event and are none themselves. */
static void drop_attribute_files(struct hpci_names *events)
{
    size_t kept = 0;

    HPCI_EACH(name, events) {
        if (hpci_name_ends_with(*name, ".scale") || hpci_name_ends_with(*name, ".unit") ||
            hpci_name_ends_with(*name, ".per-pkg") || hpci_name_ends_with(*name, ".snapshot"))
            free(*name);
        else
            events->items[kept++] = *name;
    }
    events->count = kept;
}

static void load(struct hpci_pmu *pmu)
{
    if (pmu->loaded)
        return;
    pmu->loaded = true;
    pmu->type = (uint32_t)hpci_sysfs_number(UINT32_MAX, HPCI_PMU_DIR "/%s/type", pmu->name);
    pmu->kind = classify(pmu);
    hpci_sysfs_list(&pmu->formats, HPCI_PMU_DIR "/%s/format", pmu->name);
    hpci_sysfs_list(&pmu->events, HPCI_PMU_DIR "/%s/events", pmu->name);
    drop_attribute_files(&pmu->events);
}

const struct hpci_pmu *hpci_host_load(struct hpci_host *host, struct hpci_pmu *pmu)
{
    load(pmu);
    if (pmu->kind == HPCI_PMU_CORE)
        hpci_host_cores(host); /* sets core_type */
    return pmu;
}

static int first_cpu(const struct hpci_pmu *pmu)
{
    return pmu->cpus.count ? pmu->cpus.items[0] : 0;
}

static int compare_first_cpus(const void *a, const void *b)
{
    return HPCI_COMPARE(first_cpu(*(struct hpci_pmu *const *)a),
                        first_cpu(*(struct hpci_pmu *const *)b));
}

const struct hpci_cores *hpci_host_cores(struct hpci_host *host)
{
    struct hpci_cores *const cores = &host->cores;
    struct hpci_pmus *const pmus = hpci_host_pmus(host);

    if (host->cores_found)
        return cores;
    host->cores_found = true;
    HPCI_EACH(pmu, pmus) {
        if (cores->count == HPCI_MAX_CORE_TYPES || !is_core(pmu))
            continue;
        load(pmu);
        if (pmu->cpus.count || strcmp(pmu->name, "cpu") == 0)
            cores->items[cores->count++] = pmu;
    }
    hpci_sort(cores->items, cores->count, sizeof *cores->items, compare_first_cpus);
    for (size_t i = 0; cores->count > 1 && i < cores->count; i++)
        cores->items[i]->core_type = (int)i;
    return cores;
}

bool hpci_host_lacks_counters(struct hpci_host *host)
{
    return hpci_host_pmus(host)->count && !hpci_host_cores(host)->count;
}

/* The suffixes that drivers give instances: _3, 3 (imx8_ddr0), or an address (ali_drw_21000). */
static bool is_instance_of(const char *instance, const char *family)
{
    if (!*family || !hpci_name_starts_with(instance, family))
        return false;
    const char *suffix = instance + strlen(family);
    if (!*suffix)
        return true;
    const bool joined = *suffix != '_';
    if (joined && strchr("0123456789", suffix[-1]))
        return false;
    suffix += !joined;
    const size_t length = strlen(suffix);
    return length && (strspn(suffix, "0123456789") == length ||
                      (!joined && length > 3 && strspn(suffix, "0123456789abcdef") == length));
}

bool hpci_pmu_is_called(const struct hpci_pmu *pmu, const char *name)
{
    const char *const bare = pmu->name + (hpci_starts_with(pmu->name, "uncore_") ? 7 : 0);

    if (!strpbrk(name, "*?"))
        return is_instance_of(pmu->name, name) || is_instance_of(bare, name);
    /* uncore_imc_* must not take in the free-running twins, which see the same traffic. */
    if (strstr(pmu->name, "free_running") && !hpci_name_contains(name, "free"))
        return false;
    return fnmatch(name, pmu->name, FNM_CASEFOLD) == 0 || fnmatch(name, bare, FNM_CASEFOLD) == 0;
}

void hpci_host_free(struct hpci_host *host)
{
    HPCI_EACH(pmu, &host->pmus) {
        hpci_cpulist_free(&pmu->cpus);
        hpci_names_free(&pmu->events);
        hpci_names_free(&pmu->formats);
    }
    HPCI_ARRAY_FREE(&host->pmus);
    *host = (struct hpci_host){0};
}
