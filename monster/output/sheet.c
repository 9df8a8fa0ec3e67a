#include "monster/output/sheet.h"

#include "base/escape.h"
#include "base/json.h"
#include "base/value_flags.h"
#include "cli/exit.h"
#include "monster/output/digits.h"

enum {
    SHEET_VERSION = 1
};

const struct column seconds_column = {.name = "seconds", .unit = "s"};

static void write_heading(struct sheet *sheet, const char *name)
{
    struct hpci_buffer *out = &sheet->stream->text;

    if (sheet->format == FORMAT_JSON) {
        hpci_buffer_printf(out, "{\"format\":\"%s\",\"version\":%d}\n", name, SHEET_VERSION);
        return;
    }
    for (size_t i = 0; i < sheet->count; i++)
        if (sheet->fields[i].key)
            hpci_buffer_printf(out, "%s%s", i ? "," : "", sheet->fields[i].key);
    hpci_buffer_char(out, '\n');
}

void sheet_begin(struct sheet *sheet, struct stream *stream, enum format format, const char *name,
                 const struct sheet_field *fields, size_t count)
{
    *sheet = (struct sheet){.stream = stream,
                            .format = format,
                            .fields = fields,
                            .count = count,
                            .table = {.width = stream->width, .bold_titles = stream->has_colour}};
    if (format != FORMAT_TABLE) {
        write_heading(sheet, name);
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (fields[i].title)
            hpci_table_column(&sheet->table, fields[i].title, fields[i].align);
}

static void write_cell(struct sheet *sheet, const char *key, const double *number, const char *text)
{
    struct hpci_buffer *out = &sheet->stream->text;

    if (sheet->format == FORMAT_JSON) {
        if (sheet->next == 0)
            hpci_json_object(out, NULL);
        if (number)
            hpci_json_number(out, key, *number);
        else
            hpci_json_string(out, key, text);
        return;
    }
    if (sheet->next > 0)
        hpci_buffer_char(out, ',');
    if (number)
        digits_value(out, *number);
    else
        hpci_escape_csv(out, text);
}

static void add_cell(struct sheet *sheet, const double *number, const char *text)
{
    const struct sheet_field *field = &sheet->fields[sheet->next];

    if (sheet->format == FORMAT_TABLE && field->title)
        hpci_table_cell(&sheet->table, text);
    else if (sheet->format != FORMAT_TABLE && field->key)
        write_cell(sheet, field->key, number, text);
    if (++sheet->next < sheet->count)
        return;
    sheet->next = 0;
    if (sheet->format != FORMAT_TABLE)
        hpci_buffer_text(&sheet->stream->text, sheet->format == FORMAT_JSON ? "}\n" : "\n");
}

void sheet_text(struct sheet *sheet, const char *text)
{
    add_cell(sheet, NULL, text);
}

void sheet_number(struct sheet *sheet, double number, const char *text)
{
    add_cell(sheet, &number, text);
}

void sheet_column(struct sheet *sheet, const struct column *column)
{
    struct hpci_buffer title = {0};

    hpci_buffer_text(&title, column->name);
    if (sheet->format == FORMAT_TABLE && *column->unit && !quantity_shows_unit(column->unit))
        hpci_buffer_printf(&title, " (%s)", column->unit);
    sheet_text(sheet, hpci_buffer_string(&title));
    sheet_text(sheet, column->unit);
    hpci_buffer_free(&title);
}

void sheet_quantity(struct sheet *sheet, const struct column *column, double value,
                    enum precision precision, uint32_t flags)
{
    sheet_number(sheet, value,
                 quantity_format(value, column->unit, column->formula ? PRECISION_FIXED : precision,
                                 flags & HPC_VALUE_ESTIMATED)
                     .text);
}

void sheet_flags(struct sheet *sheet, uint32_t flags)
{
    struct hpci_buffer names = {0};

    hpci_value_flags_text(&names, flags);
    sheet_text(sheet, hpci_buffer_string(&names));
    hpci_buffer_free(&names);
}

void sheet_end(struct sheet *sheet)
{
    if (sheet->format == FORMAT_TABLE)
        or_die(hpci_table_render(&sheet->table, &sheet->stream->text));
    hpci_table_free(&sheet->table);
}
