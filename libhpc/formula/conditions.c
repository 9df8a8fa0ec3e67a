#include "formula/conditions.h"

#include "base/error.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

#define SPACES " \t"

struct machine {
    struct hpci_host *host;
    const char *id;
    bool by_id_alone;
    bool unknown;
};

int hpci_conditions_check(const char *conditions)
{
    char copy[HPCI_MAX_CONDITIONS_BYTES];
    char *rest = copy;
    char *words = NULL;

    if (snprintf(copy, sizeof copy, "%s", conditions) >= (int)sizeof copy)
        return hpci_fail(E2BIG, "a section's heading may have at most %zu characters",
                         sizeof copy - 1);
    for (char *condition; (condition = strsep(&rest, ","));) {
        const char *const test = strtok_r(condition, SPACES, &words);
        const bool has_pattern = test && strtok_r(NULL, SPACES, &words);
        if (test && !has_pattern && hpci_same_name(test, "any"))
            continue;
        if (!has_pattern || !(hpci_same_name(test, "cpu") || hpci_same_name(test, "pmu") ||
                              hpci_same_name(test, "soc")))
            return hpci_fail(EINVAL, "a section is [any], [cpu ID ...], [pmu NAME ...] or [soc "
                                     "NAME ...], and a shortcut is NAME = FORMULA");
    }
    return 0;
}

static bool has_pmu(struct hpci_host *host, const char *name)
{
    const struct hpci_cores *const cores = hpci_host_cores(host);
    struct hpci_pmus *const pmus = hpci_host_pmus(host);

    if (hpci_same_name(name, "cpu"))
        return cores->count > 0;
    HPCI_EACH(pmu, pmus)
        if (hpci_pmu_is_called(pmu, name) &&
            (hpci_host_load(host, pmu)->kind != HPCI_PMU_CORE || pmu->cpus.count))
            return true;
    return false;
}

static bool is_soc(struct hpci_host *host, const char *name)
{
    struct hpci_pmus *const pmus = hpci_host_pmus(host);
    char identifier[64];

    HPCI_EACH(pmu, pmus) {
        hpci_sysfs_read(identifier, sizeof identifier, HPCI_PMU_DIR "/%s/identifier", pmu->name);
        if (hpci_same_name(identifier, name))
            return true;
    }
    return false;
}

static bool passes(const struct machine *machine, const char *test, const char *pattern)
{
    if (hpci_same_name(test, "cpu"))
        return hpci_identity_matches(
            machine->id ? machine->id : hpci_host_identity(machine->host)->id, pattern);
    if (machine->by_id_alone)
        return machine->unknown || hpci_same_name(pattern, "cpu");
    return hpci_same_name(test, "pmu") ? has_pmu(machine->host, pattern)
                                       : is_soc(machine->host, pattern);
}

/* Every condition must hold, each by any one of its patterns. */
static bool hold(const char *conditions, const struct machine *machine)
{
    char copy[HPCI_MAX_CONDITIONS_BYTES];
    char *rest = copy;
    char *words = NULL;

    snprintf(copy, sizeof copy, "%s", conditions);
    for (char *condition; (condition = strsep(&rest, ","));) {
        const char *const test = strtok_r(condition, SPACES, &words);
        bool passed = !test || hpci_same_name(test, "any");
        for (const char *pattern; !passed && (pattern = strtok_r(NULL, SPACES, &words));)
            passed = passes(machine, test, pattern);
        if (!passed)
            return false;
    }
    return true;
}

bool hpci_conditions_hold(const char *conditions, struct hpci_host *host)
{
    return hold(conditions, &(struct machine){.host = host});
}

bool hpci_conditions_hold_for(const char *conditions, struct hpci_host *host, const char *id,
                              bool unknown)
{
    return hold(conditions, &(struct machine){host, id, true, unknown});
}
