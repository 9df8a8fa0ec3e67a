#include "region/readable.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/number.h"
#include "base/table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* Whole counts stay exact, since a region is often checked against a known number. */
static struct hpci_number format_value(const char *unit, double value)
{
    if (strcmp(unit, "s") == 0)
        return hpci_format_duration(value * HPCI_SECOND);
    if (strcmp(unit, "ns") == 0)
        return hpci_format_duration(value);
    if (strcmp(unit, "B") == 0)
        return hpci_format_bytes(value);
    if (value >= 0 && value < 1e15 && (value >= 1000 || value == (double)(uint64_t)value))
        return hpci_format_grouped((uint64_t)(value + 0.5));
    return hpci_format_human(value);
}

static const char *unit_to_show(const char *unit, double value)
{
    const bool shown = strcmp(unit, "s") == 0 || strcmp(unit, "ns") == 0 || strcmp(unit, "B") == 0;
    return shown || !isfinite(value) ? "" : unit;
}

static void add_value(struct hpci_table *table, const struct hpc_column *column,
                      struct hpc_value value)
{
    const char *unit = unit_to_show(column->unit, value.value);
    hpci_table_cellf(table, "%s%s%s%s", value.flags & HPC_VALUE_ESTIMATED ? "~" : "",
                     format_value(column->unit, value.value).text, *unit ? " " : "", unit);
}

static void add_region(const hpc_region_report *report, const struct hpci_report_row *entry,
                       struct hpci_table *table)
{
    const size_t columns = report->setup->columns;
    for (size_t i = 0; i < (entry->row.calls ? columns : 1); i++) {
        const struct hpc_column *column = hpc_region_report_column(report, i);
        hpci_table_cell(table, i ? "" : entry->row.name);
        if (report->setup->flags & HPC_REGION_THREADS)
            hpci_table_cell(table, i ? "" : hpci_format_exact(entry->row.tid).text);
        hpci_table_cell(table, i ? "" : hpci_format_grouped(entry->row.calls).text);
        hpci_table_cell(table, i ? column->name : "wall time");
        for (size_t figure = 0; figure < HPCI_FIGURES; figure++)
            add_value(table, column, entry->values[figure * columns + i]);
    }
}

static void add_tare(const hpc_region_report *report, struct hpci_buffer *out)
{
    const struct hpc_column *column;
    hpci_buffer_printf(out, "An empty region (%ssubtracted): ",
                       report->setup->flags & HPC_REGION_TARE ? "" : "not ");
    for (size_t i = 0; (column = hpc_region_report_column(report, i)); i++) {
        const double value = report->tare[i].value;
        if (i && (column->kind != HPC_COLUMN_COUNT || !(value > 0)))
            continue;
        hpci_buffer_printf(out, "%s%s ", i ? ", " : "", format_value(column->unit, value).text);
        hpci_escape_terminal(out, i ? column->name : "wall time");
    }
    hpci_buffer_text(out, ".\n");
}

static void add_simulated(const hpc_region_report *report, struct hpci_buffer *out)
{
    const struct hpc_column *column;
    const char *separator = "";
    if (!hpci_report_model(report))
        return;
    hpci_buffer_printf(out, "Simulated (%s): ", hpci_report_model(report));
    for (size_t i = 0; (column = hpc_region_report_column(report, i)); i++) {
        if (!(column->flags & HPC_VALUE_SIMULATED))
            continue;
        hpci_buffer_text(out, separator);
        hpci_escape_terminal(out, column->name);
        separator = ", ";
    }
    hpci_buffer_text(out, ".\nWall time is slowed by the simulator.\n");
}

static void add_notes(const hpc_region_report *report, struct hpci_buffer *out)
{
    float coverage = 1;
    HPCI_EACH(entry, &report->rows)
        for (size_t i = 0; i < report->setup->columns; i++)
            if (entry->values[i].flags & HPC_VALUE_ESTIMATED &&
                entry->values[i].coverage < coverage)
                coverage = entry->values[i].coverage;
    if (coverage < 1)
        hpci_buffer_printf(out, "~ marks an estimate; the least was counted %.1f%% of the time.\n",
                           100 * coverage);
    const char *note;
    for (size_t i = 0; report->setup->model && (note = hpc_counters_note(report->setup->model, i));
         i++) {
        hpci_buffer_text(out, "Note: ");
        hpci_escape_terminal(out, note);
        hpci_buffer_char(out, '\n');
    }
}

static void add_mistake(const char *name, uint64_t count, const char *what, struct hpci_buffer *out)
{
    if (count == 0)
        return;
    hpci_buffer_text(out, "libhpc: region '");
    hpci_escape_terminal(out, name);
    hpci_buffer_printf(out, "' %s (%" PRIu64 " time%s)\n", what, count, count > 1 ? "s" : "");
}

void hpci_report_misuse(const hpc_region_report *report, struct hpci_buffer *out)
{
    HPCI_EACH(entry, &report->rows) {
        add_mistake(entry->row.name, entry->row.unended, "was left open, which is not counted",
                    out);
        add_mistake(entry->row.name, entry->row.unmatched,
                    "was ended with no begin open on that thread", out);
    }
}

int hpci_report_table(const hpc_region_report *report, struct hpci_buffer *out)
{
    struct hpci_table table = {0};
    hpci_table_column(&table, "region", HPCI_LEFT);
    if (report->setup->flags & HPC_REGION_THREADS)
        hpci_table_column(&table, "thread", HPCI_RIGHT);
    hpci_table_column(&table, "calls", HPCI_RIGHT);
    hpci_table_column(&table, "measure", HPCI_LEFT);
    for (int figure = 0; figure < HPCI_FIGURES; figure++)
        hpci_table_column(&table, hpci_figure_name(figure), HPCI_RIGHT);
    HPCI_EACH(entry, &report->rows)
        add_region(report, entry, &table);
    hpci_buffer_text(out, "Regions of ");
    hpci_escape_terminal(out, program_invocation_short_name);
    hpci_buffer_printf(out, " (process %d)\n", getpid());
    int result = hpci_table_render(&table, out);
    hpci_table_free(&table);
    add_tare(report, out);
    add_simulated(report, out);
    add_notes(report, out);
    hpci_report_misuse(report, out);
    return result;
}
