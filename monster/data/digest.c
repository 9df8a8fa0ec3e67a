#include "monster/data/digest.h"

#include <string.h>

#include "cli/exit.h"

enum {
    MAX_LABEL_SIZE = 1024,
    FEWEST_ROWS_FOR_ERROR = 5,
};

struct digest *digest_new(const struct run *run)
{
    struct digest *digest = must(calloc(1, sizeof *digest));

    digest->run = digest->parts.run = run;
    digest->columns = must(calloc(run->columns.count + 1, sizeof *digest->columns));
    digest->totals = run_new_values(run);
    digest->pending_values = run_new_values(run);
    digest->pending_holes = must(calloc(run->columns.count + 1, sizeof(bool)));
    return digest;
}

void digest_free(struct digest *digest)
{
    if (!digest)
        return;
    for (size_t i = 0; i < digest->run->columns.count; i++) {
        distribution_free(&digest->columns[i].values);
        free(digest->columns[i].timeline);
    }
    HPCI_EACH(label, &digest->labels)
        free((void *)label->text);
    HPCI_ARRAY_FREE(&digest->labels);
    distribution_free(&digest->lengths);
    merge_clear(&digest->parts);
    free(digest->columns);
    free(digest->totals);
    free(digest->pending_values);
    free(digest->pending_holes);
    free(digest);
}

void digest_follow(struct digest *digest, size_t column)
{
    if (!digest->columns[column].timeline)
        digest->columns[column].timeline = must(calloc(1, sizeof(struct timeline)));
}

bool digest_is_rate(const struct digest *digest, size_t column)
{
    const struct run *run = digest->run;

    /* A row's length says how fast the simulator ran, and not the program. */
    return run->columns.items[column].kind == HPC_COLUMN_COUNT && run->interval_ns > 0 &&
           !(run->columns.items[column].flags & HPC_VALUE_SIMULATED);
}

static bool add_label(struct digest *digest, uint64_t from_ns, const struct row *row)
{
    if (digest->labels.count >= DIGEST_MAX_LABELS) {
        digest->labels_overflowed = true;
        return false;
    }
    or_die(HPCI_RESIZE(&digest->labels, digest->labels.count + 1));
    digest->labels.items[digest->labels.count - 1] = (struct chart_note){
        to_seconds(from_ns), to_seconds(row->time_ns), must(strndup(row->label, MAX_LABEL_SIZE))};
    return true;
}

/* The row that ends a span may be followed by its other parts, which have the same time. */
static void follow_span(struct digest *digest, const struct row *row)
{
    struct chart_note *span =
        digest->open_span ? &digest->labels.items[digest->open_span - 1] : NULL;

    if (digest->parts.parts.count > 0 && row->time_ns <= digest->latest_ns)
        return;
    if (span && strncmp(span->text, row->label, MAX_LABEL_SIZE) == 0)
        span->to = to_seconds(row->time_ns);
    else if (*row->label && add_label(digest, row_start_ns(row), row))
        digest->open_span = digest->labels.count;
    else
        digest->open_span = 0;
    if (row->ends_span)
        digest->open_span = 0;
}

/* What is left of a span after its last whole row would drag the statistics down. A level, which
 * does not depend on a row's length, may peak in it. */
static bool is_remnant(const struct digest *digest, size_t index, const struct row *row)
{
    const struct run *run = digest->run;

    return row->ends_span && !run->repeated && digest->follows_whole_row &&
           row->length_ns < run->interval_ns / 2 &&
           run->columns.items[index].kind != HPC_COLUMN_LEVEL;
}

static void add_value(struct digest *digest, size_t index, const struct row *row)
{
    struct column_digest *column = &digest->columns[index];
    const double value = row->values[index].value;
    double pace = value;

    if (digest_is_rate(digest, index))
        pace = row->length_ns ? value / to_seconds(row->length_ns) : NAN;
    if (!isnan(value))
        column->flags |= row->values[index].flags;
    if (!is_remnant(digest, index, row))
        distribution_add(&column->values, value);
    if (!row->ends_span)
        moments_add(&column->paces, pace);
    if (column->timeline)
        timeline_add(column->timeline, row_start_ns(row), row->time_ns, pace);
}

static void add_whole_row(struct digest *digest, const struct row *row)
{
    for (size_t i = 0; i < digest->run->columns.count; i++)
        add_value(digest, i, row);
    distribution_add(&digest->lengths, to_seconds(row->length_ns));
    digest->missed += row->missed;
    digest->rows++;
    digest->follows_whole_row = !row->ends_span;
}

static void close_interval(struct digest *digest)
{
    if (!digest->has_pending)
        return;
    for (size_t i = 0; i < digest->run->columns.count; i++)
        if (digest->pending_holes[i])
            digest->pending_values[i] = VALUE_ABSENT;
    run_compute(digest->run, digest->pending_values, digest->pending.length_ns, 0);
    add_whole_row(digest, &digest->pending);
    digest->has_pending = false;
}

static void add_part(struct digest *digest, const struct row *row)
{
    const size_t count = digest->run->columns.count;

    if (row->time_ns != digest->pending.time_ns)
        close_interval(digest);
    if (!digest->has_pending) {
        digest->pending = *row;
        digest->pending.label = digest->pending.part = "";
        digest->pending.values = digest->pending_values;
        digest->has_pending = true;
        sum_clear(digest->run, digest->pending_values);
        memset(digest->pending_holes, 0, count * sizeof(bool));
    }
    if (row->length_ns > digest->pending.length_ns)
        digest->pending.length_ns = row->length_ns;
    sum_add_part(digest->run, digest->pending_values, row->values);
    for (size_t i = 0; i < count; i++)
        if (isnan(row->values[i].value) && digest->columns[i].flags & HPC_VALUE_ESTIMATED)
            digest->pending_holes[i] = true;
}

/* Parts, and the rows of different threads, overlap in time: count each moment once. */
static void extend_length(struct digest *digest, const struct row *row)
{
    const uint64_t start_ns = row_start_ns(row);

    if (row->time_ns <= digest->latest_ns)
        return;
    digest->length_ns +=
        row->time_ns - (start_ns > digest->latest_ns ? start_ns : digest->latest_ns);
    digest->latest_ns = row->time_ns;
}

void digest_add(void *context, const struct row *row)
{
    struct digest *digest = context;

    if (!row->values) {
        add_label(digest, row->time_ns, row);
        return;
    }
    follow_span(digest, row);
    extend_length(digest, row);
    merge_add(&digest->parts, row);
    if (*digest->run->split && !*digest->run->every)
        add_part(digest, row);
    else
        add_whole_row(digest, row);
}

/* A level has no total. Its peak stands in, also in the formulas that read it. */
static bool raise_levels_to_peaks(struct digest *digest)
{
    bool raised = false;

    for (size_t i = 0; i < digest->run->columns.count; i++) {
        const struct column_digest *column = &digest->columns[i];

        if (digest->run->columns.items[i].kind != HPC_COLUMN_LEVEL || !column->values.moments.count)
            continue;
        digest->totals[i] = (struct hpc_value){
            .value = column->values.moments.maximum, .coverage = 1, .flags = column->flags};
        raised = true;
    }
    return raised;
}

void digest_finish(struct digest *digest, const struct ending *ending)
{
    const struct run *run = digest->run;

    close_interval(digest);
    /* Counters that never ran read 0, but nothing was counted. */
    if (ending->totals && digest->rows > 0)
        memcpy(digest->totals, ending->totals, run->columns.count * sizeof *digest->totals);
    else
        merge_total(&digest->parts, digest->length_ns, digest->totals);
    if (raise_levels_to_peaks(digest))
        run_compute(run, digest->totals, digest->length_ns, 0);
}

struct estimate digest_estimate(const struct digest *digest, size_t index)
{
    const struct column_digest *column = &digest->columns[index];
    const struct estimate pace = estimate_mean(&column->paces);
    const double total = digest->totals[index].value;

    if (digest->run->repeated)
        return estimate_mean(&column->values.moments);
    if (column->paces.count < FEWEST_ROWS_FOR_ERROR || pace.value == 0 ||
        digest->run->columns.items[index].kind == HPC_COLUMN_LEVEL)
        return (struct estimate){total, NAN, 0};
    return (struct estimate){total, fabs(total * pace.error / pace.value), pace.freedom};
}

struct estimate digest_estimate_seconds(const struct digest *digest)
{
    if (digest->run->repeated)
        return estimate_mean(&digest->lengths.moments);
    return (struct estimate){to_seconds(digest->length_ns), NAN, 0};
}
