#include "shikari/read/views/grid.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"
#include "cli/output.h"
#include "shikari/read/views/amount.h"

#include <inttypes.h>
#include <math.h>

int grid_choose_format(const char *name, const char *output, enum format *format)
{
    static const char *const names[] = {"table", "csv", "json"};
    if (!name && cli_output_is_picture(output))
        return hpci_fail(EINVAL, "this command writes a table, CSV or JSON; for a picture or a web "
                                 "page, run `shikari export -o FILE`");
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

void grid_column(struct grid *grid, const char *name, enum hpci_align align)
{
    or_die(HPCI_PUSH(&grid->names, name));
    if (grid->format == FORMAT_TABLE)
        hpci_table_column(&grid->table, name, align);
}

static void put_line(struct grid *grid)
{
    hpci_buffer_char(&grid->line, '\n');
    or_die(hpci_buffer_status(&grid->line));
    fwrite(grid->line.data, 1, grid->line.size, grid->out);
    hpci_buffer_truncate(&grid->line, 0);
}

static void put_csv_header(struct grid *grid)
{
    for (size_t i = 0; i < grid->names.count; i++) {
        hpci_buffer_text(&grid->line, i ? "," : "");
        hpci_escape_csv(&grid->line, grid->names.items[i]);
    }
    put_line(grid);
}

/* Begins a cell of CSV or JSON. */
static void open_cell(struct grid *grid)
{
    size_t column = grid->cells % grid->names.count;
    if (grid->format == FORMAT_CSV && !grid->cells)
        put_csv_header(grid);
    if (column)
        hpci_buffer_char(&grid->line, ',');
    if (grid->format == FORMAT_JSON) {
        hpci_buffer_text(&grid->line, column ? "" : "{");
        hpci_escape_json(&grid->line, grid->names.items[column]);
        hpci_buffer_char(&grid->line, ':');
    }
}

static void close_cell(struct grid *grid)
{
    if (++grid->cells % grid->names.count)
        return;
    hpci_buffer_text(&grid->line, grid->format == FORMAT_JSON ? "}" : "");
    put_line(grid);
}

/* A cell that needs no quotes or escapes. */
HPCI_PRINTF(2, 3) static void put_plain(struct grid *grid, const char *format, ...)
{
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    hpci_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (grid->format == FORMAT_TABLE) {
        hpci_table_cell(&grid->table, text);
        grid->cells++;
        return;
    }
    open_cell(grid);
    hpci_buffer_text(&grid->line, text);
    close_cell(grid);
}

void grid_text(struct grid *grid, const char *text)
{
    if (grid->format == FORMAT_TABLE) {
        hpci_table_cell(&grid->table, text);
        grid->cells++;
        return;
    }
    open_cell(grid);
    (grid->format == FORMAT_CSV ? hpci_escape_csv : hpci_escape_json)(&grid->line, text);
    close_cell(grid);
}

void grid_absent(struct grid *grid)
{
    static const char *const signs[] = {"-", "", "null"};
    put_plain(grid, "%s", signs[grid->format]);
}

void grid_integer(struct grid *grid, int64_t value)
{
    put_plain(grid, "%" PRId64, value);
}

void grid_flag(struct grid *grid, bool value)
{
    put_plain(grid, "%s", value ? "true" : "false");
}

void grid_amount(struct grid *grid, uint64_t value, const char *unit)
{
    if (grid->format == FORMAT_TABLE)
        grid_text(grid, amount_of(value, unit).text);
    else
        put_plain(grid, "%" PRIu64, value);
}

void grid_seconds(struct grid *grid, uint64_t ns)
{
    uint64_t whole = ns / HPCI_SECOND, part = ns % HPCI_SECOND;
    if (grid->format == FORMAT_TABLE)
        put_plain(grid, "%" PRIu64 ".%06" PRIu64, whole, part / HPCI_MICROSECOND);
    else
        put_plain(grid, "%" PRIu64 ".%09" PRIu64, whole, part);
}

void grid_percent(struct grid *grid, double percent)
{
    if (!isfinite(percent))
        grid_absent(grid);
    else if (grid->format == FORMAT_TABLE)
        put_plain(grid, "%.1f%%", percent);
    else
        put_plain(grid, "%.4f", percent);
}

void grid_end(struct grid *grid)
{
    if (grid->format == FORMAT_CSV && !grid->cells)
        put_csv_header(grid);
    if (grid->format == FORMAT_TABLE && grid->cells) {
        int fd = fileno(grid->out);
        grid->table.width = grid->width ? grid->width : hpci_terminal_width(fd);
        grid->table.bold_titles = hpci_terminal_has_colour(fd);
        or_die(hpci_table_render(&grid->table, &grid->line));
        fputs(hpci_buffer_string(&grid->line), grid->out);
    }
    hpci_table_free(&grid->table);
    hpci_buffer_free(&grid->line);
    HPCI_ARRAY_FREE(&grid->names);
}
