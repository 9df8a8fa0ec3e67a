#include "shikari/views/sheet.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/views/amount.h"

#include <inttypes.h>
#include <math.h>

int sheet_choose_format(const char *name, const char *output, enum format *format)
{
    static const char *const names[] = {"table", "csv", "json"};
    if (!name && output && hpci_name_ends_with(output, ".csv"))
        name = "csv";
    if (!name && output && hpci_name_ends_with(output, ".json"))
        name = "json";
    for (*format = 0; *format < HPCI_COUNT_OF(names); ++*format)
        if (!name || hpci_same_name(name, names[*format]))
            return 0;
    return hpci_fail(EINVAL,
                     "there is no format \"%s\" here; use table, csv or json, or see "
                     "`shikari export --help`",
                     name);
}

void sheet_column(struct sheet *sheet, const char *name, enum hpci_align align)
{
    or_die(HPCI_PUSH(&sheet->names, name));
    if (sheet->format == FORMAT_TABLE)
        hpci_table_column(&sheet->table, name, align);
}

static void put_line(struct sheet *sheet)
{
    hpci_buffer_char(&sheet->line, '\n');
    or_die(hpci_buffer_status(&sheet->line));
    fwrite(sheet->line.data, 1, sheet->line.size, sheet->out);
    hpci_buffer_truncate(&sheet->line, 0);
}

static void put_csv_header(struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->names.count; i++) {
        hpci_buffer_text(&sheet->line, i ? "," : "");
        hpci_escape_csv(&sheet->line, sheet->names.items[i]);
    }
    put_line(sheet);
}

/* Begins a cell of CSV or JSON. */
static void open_cell(struct sheet *sheet)
{
    size_t column = sheet->cells % sheet->names.count;
    if (sheet->format == FORMAT_CSV && !sheet->cells)
        put_csv_header(sheet);
    if (column)
        hpci_buffer_char(&sheet->line, ',');
    if (sheet->format == FORMAT_JSON) {
        hpci_buffer_text(&sheet->line, column ? "" : "{");
        hpci_escape_json(&sheet->line, sheet->names.items[column]);
        hpci_buffer_char(&sheet->line, ':');
    }
}

static void close_cell(struct sheet *sheet)
{
    if (++sheet->cells % sheet->names.count)
        return;
    hpci_buffer_text(&sheet->line, sheet->format == FORMAT_JSON ? "}" : "");
    put_line(sheet);
}

/* A cell that needs no quotes or escapes. */
HPCI_PRINTF(2, 3) static void put_plain(struct sheet *sheet, const char *format, ...)
{
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    hpci_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (sheet->format == FORMAT_TABLE) {
        hpci_table_cell(&sheet->table, text);
        return;
    }
    open_cell(sheet);
    hpci_buffer_text(&sheet->line, text);
    close_cell(sheet);
}

void sheet_text(struct sheet *sheet, const char *text)
{
    if (sheet->format == FORMAT_TABLE) {
        hpci_table_cell(&sheet->table, text);
        return;
    }
    open_cell(sheet);
    (sheet->format == FORMAT_CSV ? hpci_escape_csv : hpci_escape_json)(&sheet->line, text);
    close_cell(sheet);
}

void sheet_absent(struct sheet *sheet)
{
    static const char *const signs[] = {"-", "", "null"};
    put_plain(sheet, "%s", signs[sheet->format]);
}

void sheet_integer(struct sheet *sheet, int64_t value)
{
    put_plain(sheet, "%" PRId64, value);
}

void sheet_flag(struct sheet *sheet, bool value)
{
    put_plain(sheet, "%s", value ? "true" : "false");
}

void sheet_amount(struct sheet *sheet, uint64_t value, const char *unit)
{
    if (sheet->format == FORMAT_TABLE)
        sheet_text(sheet, amount_of(value, unit).text);
    else
        put_plain(sheet, "%" PRIu64, value);
}

void sheet_seconds(struct sheet *sheet, uint64_t ns)
{
    uint64_t whole = ns / HPCI_SECOND, part = ns % HPCI_SECOND;
    if (sheet->format == FORMAT_TABLE)
        put_plain(sheet, "%" PRIu64 ".%06" PRIu64, whole, part / HPCI_MICROSECOND);
    else
        put_plain(sheet, "%" PRIu64 ".%09" PRIu64, whole, part);
}

void sheet_percent(struct sheet *sheet, double percent)
{
    if (!isfinite(percent))
        sheet_absent(sheet);
    else if (sheet->format == FORMAT_TABLE)
        put_plain(sheet, "%.1f%%", percent);
    else
        put_plain(sheet, "%.4f", percent);
}

void sheet_end(struct sheet *sheet)
{
    if (sheet->format == FORMAT_CSV && !sheet->cells)
        put_csv_header(sheet);
    if (sheet->format == FORMAT_TABLE) {
        int fd = fileno(sheet->out);
        sheet->table.width = sheet->width ? sheet->width : hpci_terminal_width(fd);
        sheet->table.bold_titles = hpci_terminal_has_colour(fd);
        or_die(hpci_table_render(&sheet->table, &sheet->line));
        fputs(hpci_buffer_string(&sheet->line), sheet->out);
    }
    hpci_table_free(&sheet->table);
    hpci_buffer_free(&sheet->line);
    HPCI_ARRAY_FREE(&sheet->names);
}
