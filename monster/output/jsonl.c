#include "monster/output/jsonl.h"

#include "base/json.h"
#include "base/value_flags.h"
#include "monster/data/saved.h"
#include "monster/output/digits.h"

static void add_text(struct hpci_buffer *out, const char *key, const char *text)
{
    if (*text)
        hpci_json_string(out, key, text);
}

static void add_notes(struct hpci_buffer *out, const struct run *run, size_t first)
{
    hpci_json_array(out, "notes");
    for (size_t i = first; i < run->notes.count; i++)
        hpci_json_string(out, NULL, run->notes.items[i]);
    hpci_json_array_end(out);
}

static void add_column(struct hpci_buffer *out, const struct column *column)
{
    hpci_json_object(out, NULL);
    hpci_json_string(out, "name", column->name);
    hpci_json_string(out, "kind", saved_kind_names[column->kind]);
    add_text(out, "unit", column->unit);
    if (column->formula)
        hpci_json_string(out, "formula", column->formula);
    if (column->flags)
        hpci_value_flags_json(out, "flags", column->flags);
    if (column->is_input)
        hpci_json_bool(out, "hidden", true);
    hpci_json_object_end(out);
}

void jsonl_write_header(struct hpci_buffer *out, const struct run *run)
{
    hpci_json_object(out, NULL);
    hpci_json_string(out, "format", SAVED_FORMAT);
    hpci_json_integer(out, "version", SAVED_VERSION);
    hpci_json_string(out, "target", run->target);
    hpci_json_string(out, "host", run->host);
    if (*run->cpu)
        hpci_json_string(out, "cpu", run->cpu);
    add_text(out, "model", run->model);
    if (run->rank >= 0)
        hpci_json_integer(out, "rank", run->rank);
    hpci_json_string(out, "started", run->started);
    hpci_json_number(out, "interval", to_seconds(run->interval_ns));
    add_text(out, "every", run->every);
    add_text(out, "split", run->split);
    if (run->repeated)
        hpci_json_bool(out, "repeated", true);
    hpci_json_array(out, "columns");
    HPCI_EACH(column, &run->columns)
        add_column(out, column);
    hpci_json_array_end(out);
    hpci_json_object(out, "constants");
    HPCI_EACH(constant, &run->constants)
        hpci_json_number(out, constant->name, constant->value);
    hpci_json_object_end(out);
    add_notes(out, run, 0);
    hpci_json_object_end(out);
    hpci_buffer_char(out, '\n');
}

/* Coverage and flags are written only for the values that are out of the ordinary. */
static void add_qualifiers(struct hpci_buffer *out, const struct run *run,
                           const struct hpc_value *values)
{
    const struct column *columns = run->columns.items;
    size_t partial = 0, flagged = 0;

    for (size_t i = 0; i < run->columns.count; i++) {
        if (values[i].coverage >= 1)
            continue;
        if (partial++ == 0)
            hpci_json_object(out, "coverage");
        hpci_json_number(out, columns[i].name, digits_round_coverage(values[i].coverage));
    }
    if (partial)
        hpci_json_object_end(out);
    for (size_t i = 0; i < run->columns.count; i++) {
        if (values[i].flags == columns[i].flags)
            continue;
        if (flagged++ == 0)
            hpci_json_object(out, "flags");
        hpci_value_flags_json(out, columns[i].name, values[i].flags);
    }
    if (flagged)
        hpci_json_object_end(out);
}

static void add_values(struct hpci_buffer *out, const struct run *run,
                       const struct hpc_value *values)
{
    hpci_json_object(out, "values");
    for (size_t i = 0; i < run->columns.count; i++)
        hpci_json_number(out, run->columns.items[i].name, values[i].value);
    hpci_json_object_end(out);
    add_qualifiers(out, run, values);
}

void jsonl_write_row(struct hpci_buffer *out, const struct run *run, const struct row *row)
{
    hpci_buffer_text(out, "{\"time\":");
    digits_seconds(out, row->time_ns);
    if (row->values) {
        hpci_buffer_text(out, ",\"seconds\":");
        digits_seconds(out, row->length_ns);
        add_text(out, "label", row->label);
        add_text(out, "part", row->part);
        add_values(out, run, row->values);
        if (row->missed)
            hpci_json_unsigned(out, "missed", row->missed);
        if (row->ends_span)
            hpci_json_bool(out, "last", true);
    } else {
        hpci_json_string(out, "mark", row->label);
    }
    hpci_buffer_text(out, "}\n");
}

void jsonl_write_end(struct hpci_buffer *out, const struct digest *digest,
                     const struct ending *ending, size_t first_note)
{
    hpci_json_object(out, NULL);
    hpci_json_object(out, "end");
    hpci_json_number(out, "seconds", to_seconds(digest->length_ns));
    add_values(out, digest->run, digest->totals);
    if (ending->due) {
        hpci_json_unsigned(out, "due", ending->due);
        hpci_json_unsigned(out, "missed", ending->missed);
        hpci_json_unsigned(out, "overflowed", ending->overflowed);
        hpci_json_number(out, "jitter_p99", to_seconds(ending->jitter_p99_ns));
        hpci_json_number(out, "jitter_max", to_seconds(ending->jitter_max_ns));
    }
    add_notes(out, digest->run, first_note);
    hpci_json_object_end(out);
    hpci_json_object_end(out);
    hpci_buffer_char(out, '\n');
}
