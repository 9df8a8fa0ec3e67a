#include "shikari/store/merge.h"

#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/store/accesses.h"
#include "shikari/store/progress.h"
#include "shikari/store/transfer.h"
#include "shikari/store/waits.h"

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

/* The index in `other` of one of the recording's weights, or else the count. They are in the same
 * order, but either may lack `woken`, which takes privilege. */
static uint32_t same_weight(const struct recording *recording, uint32_t weight,
                            const struct recording *other)
{
    const uint32_t woken = recording_find_weight(recording, WEIGHT_WOKEN);
    const uint32_t other_woken = recording_find_weight(other, WEIGHT_WOKEN);
    const uint32_t rank = weight - (weight > woken);

    return weight == woken ? other_woken : rank + (rank >= other_woken);
}

static uint32_t count_needed_weights(const struct recording *recording)
{
    return recording->weight_count -
           (recording_find_weight(recording, WEIGHT_WOKEN) < recording->weight_count);
}

static bool has_objects(const struct recording *recording)
{
    return recording_find_detail(recording, DETAIL_OBJECT) < recording->detail_count;
}

/* Details may differ, since they depend on the release, the kernel and the user's privilege. */
static bool has_same_columns(const struct recording *merged, const struct recording *recording,
                             struct transfer *transfer)
{
    bool same = count_needed_weights(merged) == count_needed_weights(recording) &&
                has_objects(merged) == has_objects(recording);
    for (uint32_t i = 0; same && i < recording->weight_count; i++) {
        const uint32_t place = same_weight(recording, i, merged);
        same =
            place == merged->weight_count ||
            (merged->weights[place].name == transfer_text(transfer, recording->weights[i].name) &&
             merged->weights[place].unit == transfer_text(transfer, recording->weights[i].unit));
    }
    return same;
}

static void note_left_out(struct writer *writer, const struct recording *recording)
{
    const struct recording *merged = writer_recording(writer);
    struct hpci_buffer names = {0}, note = {0};

    if (recording->weight_count > merged->weight_count)
        hpci_buffer_text(&names, WEIGHT_WOKEN);
    for (uint32_t i = 0; i < recording->detail_count; i++)
        if (same_detail(recording, i, merged) == merged->detail_count)
            hpci_buffer_printf(&names, "%s%s", names.size ? ", " : "",
                               catalog_text(&recording->catalog, recording->details[i]));
    if (names.size) {
        hpci_buffer_printf(&note,
                           "The merge left out what its first file lacks (%s); to keep that, "
                           "merge again with another file first.",
                           hpci_buffer_string(&names));
        writer_note(writer, hpci_buffer_string(&note));
    }
    hpci_buffer_free(&names);
    hpci_buffer_free(&note);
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
        const uint32_t place = same_weight(recording, i, merged);
        uint64_t period = recording_period(recording, i);
        if (place == merged->weight_count)
            continue;
        if (merge->origin_count && period != recording_period(merged, place))
            period = PERIOD_VARIES;
        writer_period(merge->writer, place, period);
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
    /* What the merge has no column for goes in the place after the last. */
    uint32_t places[RECORDING_MAX_DETAILS], weight_places[RECORDING_MAX_WEIGHTS];
    uint64_t weights[RECORDING_MAX_WEIGHTS + 1] = {0};
    for (uint32_t i = 0; i < recording->weight_count; i++)
        weight_places[i] = same_weight(recording, i, writer_recording(writer));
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
        for (uint32_t weight = 0; weight < recording->weight_count; weight++)
            weights[weight_places[weight]] = recording_weight(recording, i, weight);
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
        note_left_out(merge->writer, recording);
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
