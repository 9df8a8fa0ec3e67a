#include "region/report.h"

#include <math.h>

static const struct hpc_value absent = {.value = NAN, .flags = HPC_VALUE_NOT_COUNTED};

const char *hpci_figure_name(enum hpci_figure figure)
{
    static const char *const names[] = {"inclusive", "exclusive", "mean", "minimum", "maximum"};
    return names[figure];
}

const char *hpci_report_model(const hpc_region_report *report)
{
    return report->setup->model ? hpc_counters_model(report->setup->model) : NULL;
}

hpc_region_report *hpci_report_new(const struct hpci_region_setup *setup)
{
    hpc_region_report *report = calloc(1, sizeof *report);
    if (report) {
        report->setup = setup;
        report->tare = calloc(setup->columns, sizeof *report->tare);
        report->delta = calloc(setup->words, sizeof *report->delta);
    }
    if (!report || !report->tare || !report->delta) {
        hpc_region_report_free(report);
        hpci_fail_memory();
        return NULL;
    }
    hpci_region_evaluate(setup, setup->model, setup->costs, NULL, report->tare);
    return report;
}

static void evaluate_total(hpc_region_report *report, const struct hpci_totals *totals,
                           bool exclusive, struct hpc_value *values)
{
    const struct hpci_region_setup *setup = report->setup;
    for (size_t i = 0; i < setup->words; i++)
        report->delta[i] = totals->inclusive[i] - (exclusive ? totals->in_children[i] : 0);
    if (setup->flags & HPC_REGION_TARE)
        hpci_region_subtract_tare(setup, report->delta);
    hpci_region_evaluate(setup, totals->uncounted ? NULL : setup->model, report->delta,
                         totals->latest, values);
}

static struct hpc_value like(struct hpc_value total, double value)
{
    return (struct hpc_value){.value = value, .coverage = total.coverage, .flags = total.flags};
}

static void evaluate_spread(const hpc_region_report *report, const struct hpci_totals *totals,
                            size_t column, struct hpc_value *values)
{
    const size_t columns = report->setup->columns;
    const struct hpci_spread *spread = &totals->spreads[column];
    const struct hpc_value total = values[column];
    if (spread->count == 0 || isnan(total.value))
        return;
    /* The total is better than a sum of single calls, each of which was scaled and tared alone. */
    const bool from_total =
        !totals->recursive && hpc_region_report_column(report, column)->kind == HPC_COLUMN_COUNT;
    const double mean =
        from_total ? total.value / (double)totals->calls : spread->sum / (double)spread->count;
    values[HPCI_FIGURE_MEAN * columns + column] = like(total, mean);
    values[HPCI_FIGURE_MINIMUM * columns + column] = like(total, spread->minimum);
    values[HPCI_FIGURE_MAXIMUM * columns + column] = like(total, spread->maximum);
}

static void evaluate(hpc_region_report *report, const struct hpci_totals *totals,
                     struct hpc_value *values)
{
    const size_t columns = report->setup->columns;
    for (size_t i = 0; i < HPCI_FIGURES * columns; i++)
        values[i] = absent;
    if (totals->calls == 0)
        return;
    evaluate_total(report, totals, false, values);
    evaluate_total(report, totals, true, values + HPCI_FIGURE_EXCLUSIVE * columns);
    for (size_t column = 0; column < columns; column++)
        evaluate_spread(report, totals, column, values);
}

static int add_row(hpc_region_report *report, const struct hpci_totals *totals, int32_t tid)
{
    const size_t columns = report->setup->columns;
    const int64_t number = hpci_intern_text(&report->names, totals->name);
    struct hpc_value *values = calloc(columns, HPCI_FIGURES * sizeof *values);
    if (number < 0 || !values || HPCI_RESERVE(&report->rows, report->rows.count + 1) < 0) {
        free(values);
        return hpci_fail_memory();
    }
    evaluate(report, totals, values);
    const struct hpc_region_row row = {
        .name = hpci_intern_get(&report->names, number),
        .tid = tid,
        .calls = totals->calls,
        .unended = totals->abandoned + totals->open,
        .unmatched = totals->unmatched,
        .inclusive = values,
        .exclusive = values + HPCI_FIGURE_EXCLUSIVE * columns,
        .mean = values + HPCI_FIGURE_MEAN * columns,
        .minimum = values + HPCI_FIGURE_MINIMUM * columns,
        .maximum = values + HPCI_FIGURE_MAXIMUM * columns,
    };
    report->rows.items[report->rows.count++] =
        (struct hpci_report_row){row, totals->first_used, number, values};
    return 0;
}

int hpci_report_add(hpc_region_report *report, const struct hpci_totals_map *map)
{
    HPCI_EACH(totals, &map->all)
        if (add_row(report, *totals, map->tid) < 0)
            return -ENOMEM;
    return 0;
}

static int compare_rows(const void *left, const void *right)
{
    const struct hpci_report_row *a = left;
    const struct hpci_report_row *b = right;
    if (a->first_used != b->first_used)
        return HPCI_COMPARE(a->first_used, b->first_used);
    if (a->name_number != b->name_number)
        return HPCI_COMPARE(a->name_number, b->name_number);
    return HPCI_COMPARE(a->row.tid, b->row.tid);
}

int hpci_report_sort(hpc_region_report *report)
{
    uint64_t *first = calloc(report->names.all.count + 1, sizeof *first);
    if (!first)
        return hpci_fail_memory();
    HPCI_EACH(row, &report->rows)
        if (!first[row->name_number] || row->first_used < first[row->name_number])
            first[row->name_number] = row->first_used;
    HPCI_EACH(row, &report->rows)
        row->first_used = first[row->name_number];
    free(first);
    hpci_sort(report->rows.items, report->rows.count, sizeof *report->rows.items, compare_rows);
    return 0;
}

const struct hpc_region_row *hpc_region_report_row(const hpc_region_report *report, size_t index)
{
    return index < report->rows.count ? &report->rows.items[index].row : NULL;
}

const struct hpc_column *hpc_region_report_column(const hpc_region_report *report, size_t index)
{
    static const struct hpc_column seconds = {
        .name = "seconds", .unit = "s", .description = "wall-clock time", .kind = HPC_COLUMN_COUNT};
    if (index >= report->setup->columns)
        return NULL;
    return index ? hpc_counters_column(report->setup->model, index - 1) : &seconds;
}

const struct hpc_value *hpc_region_report_tare(const hpc_region_report *report)
{
    return report->tare;
}

void hpc_region_report_free(hpc_region_report *report)
{
    if (!report)
        return;
    HPCI_EACH(row, &report->rows)
        free(row->values);
    HPCI_ARRAY_FREE(&report->rows);
    hpci_intern_free(&report->names);
    free(report->tare);
    free(report->delta);
    free(report);
}
