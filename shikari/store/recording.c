#include "shikari/store/recording.h"

#include "cli/exit.h"

#include <stdlib.h>
#include <string.h>

const char *const fact_names[FACT_COUNT] = {
    [FACT_HOST] = "host",           [FACT_RANK] = "rank",          [FACT_COMMAND] = "command",
    [FACT_EVENT] = "event",         [FACT_RATE] = "rate",          [FACT_PRECISION] = "precision",
    [FACT_KERNEL] = "kernel",       [FACT_EXACT] = "exact-weight", [FACT_FORMULAS] = "formulas",
    [FACT_PROCESSOR] = "processor", [FACT_MODEL] = "model",
};

const char *const figure_names[FIGURE_COUNT] = {
    [FIGURE_STARTED] = "started",
    [FIGURE_DURATION] = "duration",
    [FIGURE_PAUSED] = "paused",
    [FIGURE_LOST] = "lost",
    [FIGURE_THROTTLED] = "throttled",
    [FIGURE_USER_TIME] = "user-time",
    [FIGURE_SYSTEM_TIME] = "system-time",
    [FIGURE_SAMPLED_TIME] = "sampled-time",
    [FIGURE_KERNEL_HIDDEN] = "kernel-hidden",
    [FIGURE_SKIPPED] = "skipped",
};

const char *const span_kind_names[SPAN_KIND_COUNT] = {
    [SPAN_RUNNING] = "running", [SPAN_BLOCKED] = "blocked", [SPAN_PREEMPTED] = "preempted",
    [SPAN_MIXED] = "mixed",     [SPAN_REGION] = "region",   [SPAN_LABEL] = "label",
};

void recording_init(struct recording *recording)
{
    *recording = (struct recording){0};
    catalog_init(&recording->catalog);
    recording_add_weight(recording, "samples", "");
    or_die(HPCI_PUSH(&recording->origins, (struct origin){0}));
}

void recording_free(struct recording *recording)
{
    catalog_free(&recording->catalog);
    free(recording->samples.items);
    free(recording->sample_weights.items);
    free(recording->sample_details.items);
    free(recording->origins.items);
    free(recording->marks.items);
    free(recording->spans.items);
    free(recording->series.items);
    free(recording->points.items);
    free(recording->notes.items);
    free(recording->holdings.items);
    free(recording->moments.items);
    *recording = (struct recording){0};
}

void recording_add_sample(struct recording *recording, const struct sample *sample,
                          const uint64_t *weights, const uint32_t *details)
{
    for (uint32_t i = 0; i < recording->weight_count; i++)
        or_die(HPCI_PUSH(&recording->sample_weights, weights ? weights[i] : 0));
    for (uint32_t i = 0; i < recording->detail_count; i++)
        or_die(HPCI_PUSH(&recording->sample_details, details ? details[i] : TEXT_EMPTY));
    or_die(HPCI_PUSH(&recording->samples, *sample));
    recording->has_data_addresses |= sample->data_address != 0;
    recording->has_regions |= sample->region != TEXT_EMPTY;
}

void recording_clear_samples(struct recording *recording)
{
    recording->cleared_samples += recording->samples.count;
    recording->samples.count = 0;
    recording->sample_weights.count = recording->sample_details.count = 0;
}

static bool is_named(const struct recording *recording, uint32_t text, const char *name)
{
    return strcasecmp(catalog_text(&recording->catalog, text), name) == 0;
}

static uint32_t find_quantity(const struct recording *recording, const struct quantity *quantities,
                              uint32_t count, const char *name)
{
    uint32_t i = 0;
    while (i < count && !is_named(recording, quantities[i].name, name))
        i++;
    return i;
}

uint32_t recording_find_weight(const struct recording *recording, const char *name)
{
    return find_quantity(recording, recording->weights, recording->weight_count, name);
}

uint32_t recording_find_detail(const struct recording *recording, const char *name)
{
    uint32_t i = 0;
    while (i < recording->detail_count && !is_named(recording, recording->details[i], name))
        i++;
    return i;
}

static struct quantity new_quantity(struct catalog *catalog, const char *name, const char *unit)
{
    struct quantity quantity = {.name = catalog_add_text(catalog, name)};
    if (unit && strcmp(unit, "count") != 0)
        quantity.unit = catalog_add_text(catalog, unit);
    return quantity;
}

uint32_t recording_add_weight(struct recording *recording, const char *name, const char *unit)
{
    uint32_t weight = recording_find_weight(recording, name);
    if (weight < recording->weight_count)
        return weight;
    if (weight == RECORDING_MAX_WEIGHTS || recording->samples.count)
        return RECORDING_MAX_WEIGHTS;
    recording->weights[weight] = new_quantity(&recording->catalog, name, unit);
    return recording->weight_count++;
}

uint32_t recording_add_detail(struct recording *recording, const char *name)
{
    uint32_t detail = recording_find_detail(recording, name);
    if (detail < recording->detail_count)
        return detail;
    if (detail == RECORDING_MAX_DETAILS || recording->samples.count)
        return RECORDING_MAX_DETAILS;
    recording->details[detail] = catalog_add_text(&recording->catalog, name);
    return recording->detail_count++;
}

uint32_t recording_add_series(struct recording *recording, const char *name, const char *unit)
{
    uint32_t series =
        find_quantity(recording, recording->series.items, recording->series.count, name);
    if (series == recording->series.count && series < RECORDING_MAX_SERIES)
        or_die(HPCI_PUSH(&recording->series, new_quantity(&recording->catalog, name, unit)));
    return series;
}

void recording_add_note(struct recording *recording, const char *text)
{
    if (recording->notes.count == RECORDING_MAX_NOTES)
        return;
    uint32_t note = catalog_add_text(&recording->catalog, text);
    for (uint32_t i = 0; i < recording->notes.count; i++)
        if (recording->notes.items[i] == note)
            return;
    or_die(HPCI_PUSH(&recording->notes, note));
}

uint64_t recording_total(const struct recording *recording, uint32_t weight)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < recording->samples.count; i++)
        total += recording_weight(recording, i, weight);
    return total;
}

const char *recording_fact(const struct recording *recording, enum fact fact)
{
    return catalog_text(&recording->catalog, recording->origins.items[0].facts[fact]);
}

uint32_t recording_event_count(const struct recording *recording)
{
    const char *rest = recording_fact(recording, FACT_EVENT);
    for (uint32_t i = WEIGHT_SAMPLES + 1; i < recording->weight_count; i++) {
        const char *name = recording_weight_name(recording, i);
        size_t length = strlen(name);
        if (strcmp(rest, name) == 0)
            return i;
        if (strncmp(rest, name, length) != 0 || rest[length] != ',')
            break;
        rest += length + 1;
    }
    return 0;
}

static uint64_t combine(enum figure figure, uint64_t a, uint64_t b)
{
    if (figure == FIGURE_STARTED)
        return !a || (b && b < a) ? b : a;
    if (figure == FIGURE_DURATION || figure == FIGURE_PAUSED)
        return a > b ? a : b;
    return a + b;
}

uint64_t recording_figure(const struct recording *recording, enum figure figure)
{
    uint64_t result = 0;
    for (uint32_t i = 0; i < recording->origins.count; i++)
        result = combine(figure, result, recording->origins.items[i].figures[figure]);
    return result;
}

bool recording_is_exact(const struct recording *recording)
{
    return !*recording_fact(recording, FACT_RATE);
}

uint32_t recording_exact_weight(const struct recording *recording)
{
    return recording_find_weight(recording, recording_fact(recording, FACT_EXACT));
}

void recording_set_period(struct recording *recording, uint32_t weight, uint64_t period)
{
    recording->periods[weight] = period;
    recording->has_period |= UINT64_C(1) << weight;
}

/* Files from before periods were stored have only the rate, which is text for people. */
static uint64_t period_from_rate(const struct recording *recording)
{
    bool has_all = recording_is_exact(recording) ||
                   strcmp(recording_fact(recording, FACT_RATE), "every 1") == 0;
    return has_all ? PERIOD_EXACT : PERIOD_VARIES;
}

uint64_t recording_period(const struct recording *recording, uint32_t weight)
{
    if (recording->has_period >> weight & 1)
        return recording->periods[weight];
    if (weight == recording_exact_weight(recording))
        return PERIOD_EXACT;
    if (recording->has_period >> WEIGHT_SAMPLES & 1)
        return recording->periods[WEIGHT_SAMPLES];
    return period_from_rate(recording);
}
