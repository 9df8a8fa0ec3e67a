#include "monster/output/table.h"

#include "base/escape.h"
#include "base/text.h"
#include "monster/output/quantity.h"

enum {
    LINES_IN_A_FILE = 50,
    HEADING_ROOM = 6,
};

static void write_heading(struct table *table)
{
    const size_t height = table->stream->height;

    table->fitted_width = table->stream->width;
    table_layout_fit(&table->layout, table->run, table->interval_ns, table->has_labels,
                     table->fitted_width);
    table_layout_heading(&table->layout, table->run, table->stream);
    table->left_out_columns |= table->layout.count < table->run->shown.count;
    table->lines_left = height > 2 * (size_t)HEADING_ROOM ? height - HEADING_ROOM : LINES_IN_A_FILE;
}

/* Appends text after a gap, cut to `width` if that is not 0. Returns the columns of the text. */
static size_t add_left(struct hpci_buffer *out, const char *text, size_t width)
{
    struct hpci_buffer safe = {0};

    hpci_escape_terminal(&safe, text);
    hpci_buffer_repeat(out, " ", TABLE_GAP);

    const size_t used = hpci_text_fit(out, hpci_buffer_string(&safe), width ? width : SIZE_MAX);

    hpci_buffer_free(&safe);
    return used;
}

static void add_value(struct table *table, size_t place, const struct hpc_value *value)
{
    const struct column *column = run_shown(table->run, place);
    const bool estimated = value->flags & HPC_VALUE_ESTIMATED;
    const enum precision precision = column->formula ? PRECISION_FIXED : PRECISION_SHORT;

    if (estimated)
        stream_style(table->stream, STYLE_ESTIMATE);
    hpci_buffer_char(&table->stream->text, ' ');
    table_add_right(&table->stream->text,
                    quantity_format(value->value, column->unit, precision, estimated).text,
                    TABLE_GAP - 1 + table->layout.widths[place]);
    if (estimated)
        stream_style(table->stream, STYLE_PLAIN);
}

/* Returns the columns that the fields take up. */
static size_t add_fields(struct table *table, const struct row *row)
{
    const struct table_layout *layout = &table->layout;
    struct hpci_buffer *out = &table->stream->text;
    size_t used = 0;

    if (layout->length) {
        table_add_right(out, hpci_format_duration((double)row->length_ns).text,
                        TABLE_GAP + layout->length);
        used += TABLE_GAP + layout->length;
    }
    if (layout->part) {
        hpci_buffer_repeat(out, " ", layout->part - add_left(out, row->part, layout->part));
        used += TABLE_GAP + layout->part;
    }
    for (size_t i = 0; i < layout->count; i++) {
        add_value(table, i, &row->values[table->run->shown.items[i]]);
        used += TABLE_GAP + layout->widths[i];
    }
    return used;
}

static void add_label(struct table *table, const char *label, size_t used)
{
    const size_t width = table->fitted_width;
    const size_t room = width > used + TABLE_GAP + 4 ? width - used - TABLE_GAP : 4;

    if (!*label)
        return;
    stream_style(table->stream, STYLE_ACCENT);
    add_left(&table->stream->text, label, width ? room : 0);
    stream_style(table->stream, STYLE_PLAIN);
}

void table_add(void *context, const struct row *row)
{
    static const char mark[] = "  -- mark";
    struct table *table = context;
    struct hpci_buffer *out = &table->stream->text;
    const bool is_first_label = row->values && *row->label && !table->has_labels;

    table->has_labels |= is_first_label;
    if (table->lines_left == 0 || is_first_label || table->fitted_width != table->stream->width)
        write_heading(table);
    table->lines_left--;
    table->rows++;
    hpci_buffer_printf(out, "%*.*f", (int)table->layout.time, table->layout.time_decimals,
                       to_seconds(row->time_ns));
    if (!row->values)
        hpci_buffer_text(out, mark);
    add_label(table, row->label,
              table->layout.time + (row->values ? add_fields(table, row) : sizeof mark - 1));
    hpci_buffer_char(out, '\n');
}
