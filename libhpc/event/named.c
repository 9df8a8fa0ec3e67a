#include "event/named.h"

#include "base/error.h"
#include "base/text.h"
#include "event/terms.h"

#include <stdio.h>
#include <string.h>

/* A core type whose CPUs are all offline is not there. */
static bool is_usable(struct hpci_host *host, struct hpci_pmu *pmu)
{
    hpci_host_load(host, pmu);
    if (pmu->kind == HPCI_PMU_CORE && strcmp(pmu->name, "cpu") == 0)
        return true;
    return pmu->cpus.count || (pmu->kind != HPCI_PMU_CORE && pmu->kind != HPCI_PMU_UNCORE);
}

static int encode_on_cores(struct hpci_event *event, struct hpci_host *host,
                           const struct hpci_terms *terms)
{
    const struct hpci_cores *const cores = hpci_host_cores(host);
    int status = cores->count ? 0 : HPCI_NOT_MINE;

    for (size_t i = 0; i < cores->count && status == 0; i++)
        status = hpci_terms_encode(event, cores->items[i], terms);
    return status;
}

/* An instance that lacks the event is passed over, as long as another has it. */
static int encode_on_instances(struct hpci_event *event, struct hpci_host *host, const char *name,
                               const struct hpci_terms *terms)
{
    struct hpci_pmus *const pmus = hpci_host_pmus(host);
    int result = HPCI_NOT_MINE;

    HPCI_EACH(pmu, pmus) {
        if (!hpci_pmu_is_called(pmu, name) || !is_usable(host, pmu))
            continue;
        if (event->encoding_count && event->encodings[0].kind != pmu->kind)
            return hpci_fail(EINVAL, "'%s' matches PMUs of different kinds, %s and %s; name one",
                             name, event->encodings[0].pmu, pmu->name);
        const int status = hpci_terms_encode(event, pmu, terms);
        if (status < 0 && status != -ENOENT)
            return status;
        result = result == 0 ? 0 : status;
    }
    return result;
}

int hpci_named_resolve(struct hpci_event *event, struct hpci_host *host, const char *pmu,
                       const struct hpci_terms *terms)
{
    struct hpci_pmus *const pmus = hpci_host_pmus(host);

    if (hpci_same_name(pmu, "cpu"))
        return encode_on_cores(event, host, terms);
    HPCI_EACH(exact, pmus)
        if (hpci_same_name(exact->name, pmu) && is_usable(host, exact))
            return hpci_terms_encode(event, exact, terms);
    return encode_on_instances(event, host, pmu, terms);
}

/* The PMU's name without its instance number. */
static void family_of(const struct hpci_pmu *pmu, char family[HPCI_PMU_NAME_SIZE])
{
    memcpy(family, pmu->name, HPCI_PMU_NAME_SIZE);
    char *const suffix = strrchr(family, '_');
    if (!suffix || pmu->kind != HPCI_PMU_UNCORE)
        return;
    *suffix = '\0';
    if (!hpci_pmu_is_called(pmu, family))
        *suffix = '_';
}

int hpci_named_resolve_bare(struct hpci_event *event, struct hpci_host *host, const char *name)
{
    const struct hpci_terms terms = {{{name, NULL}}, 1};
    const struct hpci_cores *const cores = hpci_host_cores(host);
    struct hpci_pmus *const pmus = hpci_host_pmus(host);
    char family[HPCI_PMU_NAME_SIZE];
    int status = HPCI_NOT_MINE;

    for (size_t i = 0; i < cores->count && status >= 0; i++)
        if (hpci_names_find(&cores->items[i]->events, name))
            status = hpci_terms_encode(event, cores->items[i], &terms);
    if (status != HPCI_NOT_MINE)
        return status;
    HPCI_EACH(pmu, pmus) {
        if (is_usable(host, pmu) && hpci_names_find(&pmu->events, name)) {
            family_of(pmu, family);
            return hpci_named_resolve(event, host, family, &terms);
        }
    }
    return HPCI_NOT_MINE;
}

static void visit_pmu(const struct hpci_pmu *pmu, const char *family,
                      const struct hpci_visitor *visitor)
{
    char name[2 * HPCI_PMU_NAME_SIZE + 256];
    char encoding[256];
    char unit[16];
    double scale = 1;

    for (size_t i = 0; i < pmu->events.count; i++) {
        const char *const event = pmu->events.items[i];
        snprintf(name, sizeof name, "%s/%s/", family, event);
        hpci_sysfs_read(encoding, sizeof encoding, HPCI_PMU_DIR "/%s/events/%s", pmu->name, event);
        hpci_terms_read_unit(pmu, event, unit, &scale);
        hpci_visit(visitor, HPC_ENTRY_PMU, name, unit, encoding);
    }
}

void hpci_named_visit(struct hpci_host *host, const struct hpci_visitor *visitor)
{
    struct hpci_pmus *const pmus = hpci_host_pmus(host);
    char family[HPCI_PMU_NAME_SIZE];
    char previous[HPCI_PMU_NAME_SIZE] = "";

    HPCI_EACH(pmu, pmus) {
        if (!is_usable(host, pmu) || !pmu->events.count)
            continue;
        family_of(pmu, family);
        if (strcmp(family, previous) != 0)
            visit_pmu(pmu, family, visitor);
        memcpy(previous, family, sizeof previous);
    }
}
