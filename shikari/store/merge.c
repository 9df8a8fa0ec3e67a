#include "shikari/store/merge.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/store/heap_names.h"
#include "shikari/store/progress.h"
#include "shikari/store/transfer.h"

#include <string.h>

static void declare_like(struct writer *writer, const struct recording *first)
{
    const struct catalog *catalog = &first->catalog;
    for (uint32_t i = 0; i < first->weight_count; i++)
        writer_weight(writer, catalog_text(catalog, first->weights[i].name),
                      catalog_text(catalog, first->weights[i].unit));
    for (uint32_t i = 0; i < first->detail_count; i++)
        writer_detail(writer, catalog_text(catalog, first->details[i]));
    writer_default_weight(writer, first->default_weight);
}

/* The index in `other` of one of the recording's details, or else the count. */
static uint32_t same_detail(const struct recording *recording, uint32_t detail,
                            const struct recording *other)
{
    return recording_find_detail(other,
                                 catalog_text(&recording->catalog, recording->details[detail]));
}

/* A recording of the first release may lack a detail that its preset has gained since. */
static bool has_details_of(const struct recording *recording, const struct recording *other)
{
    for (uint32_t i = 0; i < other->detail_count; i++)
        if (same_detail(other, i, recording) == recording->detail_count &&
            i != recording_find_detail(other, DETAIL_LEAK))
            return false;
    return true;
}

static bool has_same_columns(const struct recording *merged, const struct recording *recording,
                             struct transfer *transfer)
{
    bool same = merged->weight_count == recording->weight_count &&
                has_details_of(merged, recording) && has_details_of(recording, merged);
    for (uint32_t i = 0; same && i < merged->weight_count; i++)
        same = merged->weights[i].name == transfer_text(transfer, recording->weights[i].name) &&
               merged->weights[i].unit == transfer_text(transfer, recording->weights[i].unit);
    return same;
}

static int check_alike(const struct recording *merged, const struct recording *recording,
                       struct transfer *transfer, const char *name)
{
    const char *event = recording_fact(recording, FACT_EVENT);
    if (!hpci_same_name(event, recording_fact(merged, FACT_EVENT)))
        return hpci_fail(EINVAL,
                         "%s recorded %s, but the first file recorded %s; merge only "
                         "recordings of the same event",
                         name, event, recording_fact(merged, FACT_EVENT));
    if (strcmp(recording_fact(recording, FACT_MODEL), recording_fact(merged, FACT_MODEL)) != 0)
        return hpci_fail(EINVAL,
                         "%s and the first file were not simulated alike; merge only recordings "
                         "of one model, or real ones",
                         name);
    if (!has_same_columns(merged, recording, transfer))
        return hpci_fail(EINVAL,
                         "%s has other weights than the first file; merge only "
                         "recordings made with the same preset",
                         name);
    if (merged->origins.count + recording->origins.count > RECORDING_MAX_ORIGINS)
        return hpci_fail(E2BIG, "%s goes past the limit of %d recordings in one file; merge fewer",
                         name, RECORDING_MAX_ORIGINS);
    return 0;
}

/* A weight keeps its period only if all the recordings agree on it. */
static void merge_periods(struct merge *merge, const struct recording *recording)
{
    const struct recording *merged = writer_recording(merge->writer);
    for (uint32_t i = 0; i < recording->weight_count; i++) {
        uint64_t period = recording_period(recording, i);
        if (merge->origin_count && period != recording_period(merged, i))
            period = PERIOD_VARIES;
        writer_period(merge->writer, i, period);
    }
}

static void add_origins(struct merge *merge, const struct recording *recording,
                        struct transfer *transfer)
{
    for (uint32_t i = 0; i < recording->origins.count; i++) {
        struct origin origin = recording->origins.items[i];
        for (enum fact fact = 0; fact < FACT_COUNT; fact++)
            origin.facts[fact] = transfer_text(transfer, origin.facts[fact]);
        writer_origin(merge->writer, merge->origin_count++, &origin);
    }
    for (uint32_t i = 0; i < recording->notes.count; i++)
        writer_note(merge->writer, catalog_text(&recording->catalog, recording->notes.items[i]));
}

static void add_marks_and_points(struct writer *writer, const struct recording *recording,
                                 struct transfer *transfer)
{
    struct recording *merged = writer_recording(writer);
    uint32_t series[RECORDING_MAX_SERIES] = {0};
    for (uint32_t i = 0; i < recording->series.count; i++)
        series[i] =
            writer_series(writer, catalog_text(transfer->from, recording->series.items[i].name),
                          catalog_text(transfer->from, recording->series.items[i].unit));
    for (uint32_t i = 0; i < recording->points.count; i++) {
        struct point point = recording->points.items[i];
        point.origin += transfer->first_origin;
        point.series = series[point.series];
        or_die(HPCI_PUSH(&merged->points, point));
    }
    for (uint32_t i = 0; i < recording->marks.count; i++) {
        struct mark mark = recording->marks.items[i];
        mark.origin += transfer->first_origin;
        mark.name = transfer_text(transfer, mark.name);
        if (mark.thread != NO_THREAD)
            mark.thread = transfer_thread(transfer, mark.thread);
        or_die(HPCI_PUSH(&merged->marks, mark));
    }
}

static void add_spans(struct writer *writer, const struct recording *recording,
                      struct transfer *transfer)
{
    for (uint32_t i = 0; i < recording->spans.count; i++) {
        struct time_span span = recording->spans.items[i];
        span.origin += transfer->first_origin;
        span.name = transfer_text(transfer, span.name);
        if (span.thread != NO_THREAD)
            span.thread = transfer_thread(transfer, span.thread);
        writer_span(writer, &span);
    }
}

static void add_samples(struct writer *writer, const struct recording *recording,
                        struct transfer *transfer)
{
    uint32_t places[RECORDING_MAX_DETAILS];
    for (uint32_t i = 0; i < recording->detail_count; i++)
        places[i] = same_detail(recording, i, writer_recording(writer));
    for (uint32_t i = 0; i < recording->samples.count; i++) {
        struct sample sample = recording->samples.items[i];
        uint32_t details[RECORDING_MAX_DETAILS + 1] = {0};
        sample.stack = transfer_stack(transfer, sample.stack);
        sample.thread = transfer_thread(transfer, sample.thread);
        sample.label = transfer_text(transfer, sample.label);
        sample.region = transfer_text(transfer, sample.region);
        for (uint32_t detail = 0; detail < recording->detail_count; detail++)
            details[places[detail]] =
                transfer_text(transfer, recording_detail(recording, i, detail));
        const uint64_t *weights =
            recording->sample_weights.items + (size_t)i * recording->weight_count;
        if (writer_sample(writer, &sample, weights, details) < 0)
            break;
        progress_step("merging", i, "samples");
    }
    progress_clear();
}

/* Call it just after the recording's samples have been added. */
static void add_moments(struct writer *writer, const struct recording *recording,
                        uint32_t first_origin)
{
    struct recording *merged = writer_recording(writer);
    uint64_t first_sample = recording_all_samples(merged) - recording->samples.count;
    uint64_t first_holding = recording_all_holdings(merged);
    HPCI_EACH(holding, &recording->holdings)
        writer_holding(writer, &(struct holding){first_sample + holding->sample, holding->bytes,
                                                 holding->blocks});
    HPCI_EACH(moment, &recording->moments)
        or_die(HPCI_PUSH(&merged->moments,
                         (struct moment){moment->time, first_holding + moment->holdings,
                                         first_origin + moment->origin}));
}

int merge_recording(struct merge *merge, const struct recording *recording, const char *name)
{
    struct transfer transfer;
    transfer_init(&transfer, &recording->catalog, writer_catalog(merge->writer));
    transfer.first_origin = merge->origin_count;
    int error = 0;
    if (merge->origin_count)
        error = check_alike(writer_recording(merge->writer), recording, &transfer, name);
    else
        declare_like(merge->writer, recording);
    if (!error) {
        merge_periods(merge, recording);
        add_origins(merge, recording, &transfer);
        add_marks_and_points(merge->writer, recording, &transfer);
        add_samples(merge->writer, recording, &transfer);
        add_moments(merge->writer, recording, transfer.first_origin);
        add_spans(merge->writer, recording, &transfer);
        transfer_all_code(&transfer);
        error = writer_flush(merge->writer);
    }
    transfer_free(&transfer);
    return error;
}
