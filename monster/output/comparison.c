#include "monster/output/comparison.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "monster/output/results.h"

static const struct row_column fields[] = {
    RESULTS_NAME_AND_UNIT,
    {"old", "old", HPCI_RIGHT},
    {"new", "new", HPCI_RIGHT},
    {"change", "change_percent", HPCI_RIGHT},
    {"99% interval", NULL, HPCI_RIGHT},
    {NULL, "low_percent", HPCI_RIGHT},
    {NULL, "high_percent", HPCI_RIGHT},
    {"", "verdict", HPCI_LEFT},
    RESULTS_FLAGS,
};

_Static_assert(CONFIDENCE_PERCENT == 99, "the title above names the confidence");

static const char *const verdicts[] = {
    [VERDICT_ABSENT] = "absent", [VERDICT_UNKNOWN] = "unknown", [VERDICT_NOISE] = "noise",
    [VERDICT_HIGHER] = "higher", [VERDICT_LOWER] = "lower",
};

struct figure {
    struct estimate estimate;
    uint32_t flags;
};

static struct figure figure_of(const struct digest *digest, const char *name)
{
    const int index = run_find_column(digest->run, name);

    if (index >= 0 && strcmp(name, seconds_column.name) != 0)
        return (struct figure){digest_estimate(digest, (size_t)index),
                               digest->columns[index].flags};
    if (hpci_same_name(name, seconds_column.name))
        return (struct figure){digest_estimate_seconds(digest), 0};
    return (struct figure){{NAN, NAN, 0}, 0};
}

struct change comparison_change(const struct comparison *comparison, const char *name)
{
    const struct figure before = figure_of(comparison->digests[0], name);
    const struct figure after = figure_of(comparison->digests[1], name);

    return change_between(&before.estimate, &after.estimate);
}

uint32_t comparison_flags(const struct comparison *comparison, const char *name)
{
    return figure_of(comparison->digests[0], name).flags |
           figure_of(comparison->digests[1], name).flags;
}

bool comparison_is_repeated(const struct comparison *comparison)
{
    return comparison->digests[0]->run->repeated && comparison->digests[1]->run->repeated;
}

static void write_change(const struct comparison *comparison, struct row_writer *writer,
                         const struct column *column)
{
    const struct change change = comparison_change(comparison, column->name);
    char interval[2 * sizeof(struct hpci_number) + 4] = "-";
    const uint32_t flags = comparison_flags(comparison, column->name);
    const enum precision precision = flags & HPC_VALUE_SIMULATED ? PRECISION_FULL : PRECISION_SHORT;

    results_name_and_unit(writer, column);
    for (int side = 0; side < 2; side++) {
        const struct figure figure = figure_of(comparison->digests[side], column->name);

        results_quantity(writer, column, figure.estimate.value, precision, figure.flags);
    }
    if (!isnan(change.low))
        snprintf(interval, sizeof interval, "%s to %s", quantity_percent(change.low, true).text,
                 quantity_percent(change.high, true).text);
    results_number(writer, change.percent, quantity_percent(change.percent, true).text);
    row_writer_text(writer, interval);
    results_number(writer, change.low, "");
    results_number(writer, change.high, "");
    row_writer_text(writer, verdicts[change.verdict]);
    results_flags(writer, flags);
}

static void write_title(const struct comparison *comparison, struct stream *stream)
{
    for (int side = 0; side < 2; side++) {
        const struct digest *digest = comparison->digests[side];
        const uint64_t runs = digest->run->repeated ? digest->rows : 1;

        stream_paragraph(stream, "%s: %.200s (%" PRIu64 " run%s%s%s)", side ? "new" : "old",
                         comparison->names[side], runs, runs == 1 ? "" : "s",
                         *digest->run->model ? ", simulated with the model " : "",
                         digest->run->model);
    }
}

static void write_caveats(const struct comparison *comparison, struct stream *stream)
{
    const struct run *run = comparison->digests[0]->run;

    for (size_t i = 0; i < run->shown.count; i++) {
        const char *name = run_shown(run, i)->name;
        const uint32_t before = figure_of(comparison->digests[0], name).flags;

        if (comparison_change(comparison, name).verdict != VERDICT_ABSENT &&
            (before ^ figure_of(comparison->digests[1], name).flags) & HPC_VALUE_USER_ONLY)
            stream_paragraph(stream, "%s leaves out kernel mode in the %s run only", name,
                             before & HPC_VALUE_USER_ONLY ? "old" : "new");
    }
    if (*run->model || *comparison->digests[1]->run->model)
        stream_paragraph(stream, "Times are slowed by the simulator");
    else if (!comparison_is_repeated(comparison))
        stream_paragraph(stream, "A single run's interval shows only how its rows vary; "
                                 "save runs with -r 10 to see how whole runs do");
}

void comparison_write(const struct comparison *comparison, struct stream *stream,
                      enum format format)
{
    const struct run *before = comparison->digests[0]->run, *after = comparison->digests[1]->run;
    struct row_writer writer;

    if (format == FORMAT_TABLE)
        write_title(comparison, stream);
    results_begin(&writer, stream, format, "monster-comparison", fields, HPCI_COUNT_OF(fields));
    for (size_t i = 0; i < before->shown.count; i++)
        write_change(comparison, &writer, run_shown(before, i));
    for (size_t i = 0; i < after->shown.count; i++) {
        const int index = run_find_column(before, run_shown(after, i)->name);

        if (index < 0 || before->columns.items[index].is_input)
            write_change(comparison, &writer, run_shown(after, i));
    }
    write_change(comparison, &writer, &seconds_column);
    row_writer_end(&writer);
    if (format == FORMAT_TABLE)
        write_caveats(comparison, stream);
}
