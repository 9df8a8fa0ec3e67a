#include "event/encodings.h"

#include "base/error.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

static struct hpci_encoding *append(struct hpci_event *event, const struct hpci_encoding *model)
{
    struct hpci_encoding *const encodings =
        reallocarray(event->encodings, event->encoding_count + 1, sizeof *encodings);

    if (encodings) {
        event->encodings = encodings;
        encodings[event->encoding_count] = *model;
        if (hpci_cpulist_copy(&encodings[event->encoding_count].cpus, &model->cpus) == 0)
            return &encodings[event->encoding_count++];
    }
    hpci_fail_memory();
    return NULL;
}

/* Ice Lake and later pack these fractions into one register beside the slots counter. */
static bool is_topdown_metric(const struct hpci_pmu *pmu, const struct perf_event_attr *attr)
{
    return attr->type == pmu->type && (attr->config & ~UINT64_C(0x700)) == 0x8000 &&
           hpci_names_find(&pmu->events, "slots");
}

static void describe_pmu(struct hpci_encoding *encoding, const struct hpci_pmu *pmu)
{
    char format[32];

    memcpy(encoding->pmu, pmu->name, sizeof encoding->pmu);
    encoding->kind = pmu->kind;
    encoding->pmu_type = pmu->type;
    encoding->core_type = pmu->core_type;
    if (pmu->kind == HPCI_PMU_UNCORE || pmu->core_type >= 0)
        encoding->cpus = pmu->cpus;
    encoding->no_exclude = pmu->kind == HPCI_PMU_UNCORE || strcmp(pmu->name, "msr") == 0;
    if (pmu->kind != HPCI_PMU_CORE)
        return;
    /* Apple's driver refuses an event that would count in guests. */
    encoding->attr.exclude_guest = hpci_starts_with(pmu->name, "apple_");
    encoding->needs_slots = is_topdown_metric(pmu, &encoding->attr);
    if (hpci_names_find(&pmu->formats, "rdpmc") &&
        hpci_sysfs_read(format, sizeof format, HPCI_PMU_DIR "/%s/format/rdpmc", pmu->name) > 0 &&
        strcmp(format, "config1:1") == 0)
        encoding->user_read_bit = 1 << 1;
}

static void describe_generic(struct hpci_encoding *encoding)
{
    const uint32_t type = encoding->attr.type;
    const char *const name = type == PERF_TYPE_SOFTWARE     ? "software"
                             : type == PERF_TYPE_TRACEPOINT ? "tracepoint"
                             : type == PERF_TYPE_BREAKPOINT ? "breakpoint"
                                                            : NULL;

    snprintf(encoding->pmu, sizeof encoding->pmu, "%s", name ? name : "cpu");
    encoding->kind = name ? HPCI_PMU_SOFTWARE : HPCI_PMU_CORE;
    encoding->pmu_type = name ? type : PERF_TYPE_RAW;
}

struct hpci_encoding *hpci_event_add_encoding(struct hpci_event *event, const struct hpci_pmu *pmu,
                                              uint32_t type, uint64_t config)
{
    struct hpci_encoding encoding = {
        .attr = {.size = sizeof encoding.attr, .type = type, .config = config},
        .core_type = -1,
        .scale = 1,
    };

    if (pmu)
        describe_pmu(&encoding, pmu);
    else
        describe_generic(&encoding);
    return append(event, &encoding);
}

int hpci_event_add_raw(struct hpci_event *event, struct hpci_host *host, uint64_t config)
{
    const struct hpci_cores *const cores = hpci_host_cores(host);

    if (!cores->count)
        return hpci_event_add_encoding(event, NULL, PERF_TYPE_RAW, config) ? 0 : -ENOMEM;
    for (size_t i = 0; i < cores->count; i++)
        if (!hpci_event_add_encoding(event, cores->items[i], cores->items[i]->type, config))
            return -ENOMEM;
    return 0;
}

static bool can_join(const struct hpci_event *event, const struct hpci_encoding *encoding)
{
    for (size_t i = 0; i < event->encoding_count; i++)
        if (encoding->kind != HPCI_PMU_CORE || event->encodings[i].kind != HPCI_PMU_CORE ||
            event->encodings[i].pmu_type == encoding->pmu_type)
            return false;
    return true;
}

int hpci_event_join(struct hpci_event *event, const struct hpci_event *other)
{
    bool fits = !event->os && !other->os && !event->simulated && !other->simulated;

    for (size_t i = 0; i < other->encoding_count; i++)
        fits &= can_join(event, &other->encodings[i]);
    if (!fits)
        return hpci_fail(EINVAL, "`+` in an event joins one event of each core type; to add "
                                 "counts, write a shortcut");
    for (size_t i = 0; i < other->encoding_count; i++)
        if (!append(event, &other->encodings[i]))
            return -ENOMEM;
    return 0;
}

static bool fires_only_in_kernel(const struct perf_event_attr *attr)
{
    enum {
        CGROUP_SWITCHES = 11
    }; /* not in older headers */

    if (attr->type == PERF_TYPE_SOFTWARE)
        return attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
               attr->config == PERF_COUNT_SW_CPU_MIGRATIONS || attr->config == CGROUP_SWITCHES;
    return attr->type == PERF_TYPE_TRACEPOINT;
}

void hpci_event_summarise(struct hpci_event *event, struct hpci_host *host)
{
    if (!event->encoding_count)
        return;
    const struct hpci_encoding *const first = &event->encodings[0];
    event->kernel_only = fires_only_in_kernel(&first->attr);
    event->machine_wide = first->kind == HPCI_PMU_UNCORE;
    event->hybrid = first->core_type >= 0;
    event->some_cores = event->hybrid && event->encoding_count < hpci_host_cores(host)->count;
}

int hpci_event_rename(struct hpci_event *event, const char *name)
{
    char *const copy = strdup(name);

    if (!copy)
        return hpci_fail_memory();
    free(event->name);
    event->name = copy;
    return 0;
}

int hpci_event_copy(struct hpci_event *copy, const struct hpci_event *event)
{
    *copy = *event;
    copy->name = strdup(event->name);
    copy->absent = event->absent ? strdup(event->absent) : NULL;
    copy->tracepoint = event->tracepoint ? strdup(event->tracepoint) : NULL;
    copy->encodings = NULL;
    copy->encoding_count = 0;
    bool copied =
        copy->name && !copy->absent == !event->absent && !copy->tracepoint == !event->tracepoint;
    for (size_t i = 0; copied && i < event->encoding_count; i++)
        copied = append(copy, &event->encodings[i]);
    if (copied)
        return 0;
    hpci_event_free(copy);
    return hpci_fail_memory();
}

bool hpci_event_same(const struct hpci_event *a, const struct hpci_event *b)
{
    if (a->named || b->named || a->absent || b->absent || a->os != b->os ||
        a->simulated != b->simulated || a->encoding_count != b->encoding_count ||
        a->mode_given != b->mode_given || a->most_precise != b->most_precise ||
        strcmp(a->unit, b->unit) != 0)
        return false;
    for (size_t i = 0; i < a->encoding_count; i++) {
        const void *const attr = &a->encodings[i].attr; /* it has no padding */
        if (a->encodings[i].scale != b->encodings[i].scale ||
            strcmp(a->encodings[i].pmu, b->encodings[i].pmu) != 0 ||
            memcmp(attr, (const void *)&b->encodings[i].attr, sizeof(struct perf_event_attr)) != 0)
            return false;
    }
    return true;
}

void hpci_event_free(struct hpci_event *event)
{
    for (size_t i = 0; i < event->encoding_count; i++)
        hpci_cpulist_free(&event->encodings[i].cpus);
    free(event->encodings);
    free(event->name);
    free(event->absent);
    free(event->tracepoint);
    *event = (struct hpci_event){0};
}
