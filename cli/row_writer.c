#include "cli/row_writer.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/escape.h"
#include "cli/exit.h"

void row_writer_columns(struct row_writer *writer, const struct row_column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        or_die(HPCI_PUSH(&writer->columns, columns[i]));
        if (writer->format == FORMAT_TABLE && columns[i].title)
            hpci_table_column(&writer->table, columns[i].title, columns[i].align);
    }
}

void row_writer_column(struct row_writer *writer, const char *name, enum hpci_align align)
{
    row_writer_columns(writer, &(struct row_column){name, name, align}, 1);
}

static struct hpci_buffer *output(struct row_writer *writer)
{
    return writer->file ? &writer->pending : writer->text;
}

static void write_pending(struct row_writer *writer)
{
    or_die(hpci_buffer_status(&writer->pending));
    if (!writer->pending.size)
        return;
    fwrite(writer->pending.data, 1, writer->pending.size, writer->file);
    hpci_buffer_truncate(&writer->pending, 0);
}

static void describe_file(struct row_writer *writer)
{
    const int fd = fileno(writer->file);

    writer->is_terminal = isatty(fd);
    writer->has_colour = hpci_terminal_has_colour(fd);
    if (!writer->width)
        writer->width = hpci_terminal_width(fd);
}

static void write_csv_header(struct row_writer *writer)
{
    const char *separator = "";

    HPCI_EACH(column, &writer->columns) {
        if (!column->key)
            continue;
        hpci_buffer_text(output(writer), separator);
        hpci_escape_csv(output(writer), column->key, writer->is_terminal);
        separator = ",";
    }
    hpci_buffer_char(output(writer), '\n');
}

static void begin(struct row_writer *writer)
{
    writer->has_begun = true;
    if (writer->file)
        describe_file(writer);
    if (writer->format == FORMAT_CSV)
        write_csv_header(writer);
}

static void write_cell(struct row_writer *writer, const char *key, const char *exact,
                       const char *text)
{
    struct hpci_buffer *out = output(writer);
    const bool is_json = writer->format == FORMAT_JSON;

    if (writer->row_has_cell || is_json)
        hpci_buffer_char(out, writer->row_has_cell ? ',' : '{');
    writer->row_has_cell = true;
    if (is_json) {
        hpci_escape_json(out, key);
        hpci_buffer_char(out, ':');
    }
    if (exact)
        hpci_buffer_text(out, is_json && !*exact ? "null" : exact);
    else if (is_json)
        hpci_escape_json(out, text);
    else
        hpci_escape_csv(out, text, writer->is_terminal);
}

static void end_row(struct row_writer *writer)
{
    writer->next = 0;
    writer->row_has_cell = false;
    if (writer->format == FORMAT_TABLE)
        return;
    hpci_buffer_text(output(writer), writer->format == FORMAT_JSON ? "}\n" : "\n");
    write_pending(writer);
}

/* With no `exact` form, the cell is text in every format. */
static void add_cell(struct row_writer *writer, const char *exact, const char *text)
{
    const struct row_column *column = &writer->columns.items[writer->next];

    if (!writer->has_begun)
        begin(writer);
    if (writer->format == FORMAT_TABLE && column->title)
        hpci_table_cell(&writer->table, text);
    else if (writer->format != FORMAT_TABLE && column->key)
        write_cell(writer, column->key, exact, text);
    if (++writer->next == writer->columns.count)
        end_row(writer);
}

void row_writer_text(struct row_writer *writer, const char *text)
{
    add_cell(writer, NULL, text);
}

void row_writer_value(struct row_writer *writer, const char *exact, const char *shown)
{
    add_cell(writer, exact, shown);
}

void row_writer_absent(struct row_writer *writer)
{
    add_cell(writer, "", "-");
}

void row_writer_integer(struct row_writer *writer, int64_t value)
{
    char text[24];

    snprintf(text, sizeof text, "%" PRId64, value);
    add_cell(writer, text, text);
}

void row_writer_unsigned(struct row_writer *writer, uint64_t value)
{
    char text[24];

    snprintf(text, sizeof text, "%" PRIu64, value);
    add_cell(writer, text, text);
}

void row_writer_bool(struct row_writer *writer, bool value)
{
    const char *text = value ? "true" : "false";

    add_cell(writer, text, text);
}

void row_writer_end(struct row_writer *writer)
{
    const bool has_rows = writer->has_begun;

    if (!has_rows)
        begin(writer);
    if (writer->format == FORMAT_TABLE && (has_rows || writer->shows_empty_table)) {
        writer->table.width = writer->width;
        writer->table.bold_titles = writer->has_colour;
        or_die(hpci_table_render(&writer->table, output(writer)));
    }
    write_pending(writer);
    hpci_table_free(&writer->table);
    hpci_buffer_free(&writer->pending);
    HPCI_ARRAY_FREE(&writer->columns);
    writer->has_begun = false;
}
