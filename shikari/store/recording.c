#include "shikari/store/recording.h"

#include "shikari/store/memory.h"

#include <stdlib.h>
#include <string.h>

const char *const fact_names[FACT_COUNT] = {
    [FACT_HOST] = "host",     [FACT_RANK] = "rank",          [FACT_COMMAND] = "command",
    [FACT_EVENT] = "event",   [FACT_RATE] = "rate",          [FACT_PRECISION] = "precision",
    [FACT_KERNEL] = "kernel", [FACT_EXACT] = "exact-weight",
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
};

void recording_init(struct recording *recording)
{
    *recording = (struct recording){0};
    catalog_init(&recording->catalog);
    recording_add_weight(recording, "samples", "");
    APPEND(recording->origins, recording->origin_count, (struct origin){0});
}

void recording_free(struct recording *recording)
{
    catalog_free(&recording->catalog);
    free(recording->samples);
    free(recording->sample_weights);
    free(recording->sample_details);
    free(recording->origins);
    free(recording->marks);
    free(recording->series);
    free(recording->points);
    free(recording->notes);
    *recording = (struct recording){0};
}

/* Appends a row of `size` bytes, zeros if `row` is NULL. */
static void *with_row(void *rows, uint32_t count, const void *row, size_t size)
{
    if (!size)
        return rows;
    char *grown = with_room(rows, count, size);
    if (row)
        memcpy(grown + count * size, row, size);
    else
        memset(grown + count * size, 0, size);
    return grown;
}

void recording_add_sample(struct recording *recording, const struct sample *sample,
                          const uint64_t *weights, const uint32_t *details)
{
    uint32_t count = recording->sample_count;
    recording->sample_weights = with_row(recording->sample_weights, count, weights,
                                         recording->weight_count * sizeof *weights);
    recording->sample_details = with_row(recording->sample_details, count, details,
                                         recording->detail_count * sizeof *details);
    APPEND(recording->samples, recording->sample_count, *sample);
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
    if (weight == RECORDING_MAX_WEIGHTS || recording->sample_count)
        return RECORDING_MAX_WEIGHTS;
    recording->weights[weight] = new_quantity(&recording->catalog, name, unit);
    return recording->weight_count++;
}

uint32_t recording_add_detail(struct recording *recording, const char *name)
{
    uint32_t detail = recording_find_detail(recording, name);
    if (detail < recording->detail_count)
        return detail;
    if (detail == RECORDING_MAX_DETAILS || recording->sample_count)
        return RECORDING_MAX_DETAILS;
    recording->details[detail] = catalog_add_text(&recording->catalog, name);
    return recording->detail_count++;
}

uint32_t recording_add_series(struct recording *recording, const char *name, const char *unit)
{
    uint32_t series = find_quantity(recording, recording->series, recording->series_count, name);
    if (series == recording->series_count && series < RECORDING_MAX_SERIES)
        APPEND(recording->series, recording->series_count,
               new_quantity(&recording->catalog, name, unit));
    return series;
}

void recording_add_note(struct recording *recording, const char *text)
{
    if (recording->note_count == RECORDING_MAX_NOTES)
        return;
    uint32_t note = catalog_add_text(&recording->catalog, text);
    for (uint32_t i = 0; i < recording->note_count; i++)
        if (recording->notes[i] == note)
            return;
    APPEND(recording->notes, recording->note_count, note);
}

uint64_t recording_total(const struct recording *recording, uint32_t weight)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < recording->sample_count; i++)
        total += recording_weight(recording, i, weight);
    return total;
}

const char *recording_fact(const struct recording *recording, enum fact fact)
{
    return catalog_text(&recording->catalog, recording->origins[0].facts[fact]);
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
    for (uint32_t i = 0; i < recording->origin_count; i++)
        result = combine(figure, result, recording->origins[i].figures[figure]);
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
