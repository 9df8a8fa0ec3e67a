#include "shikari/read/views/cells.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"
#include "cli/output.h"
#include "shikari/read/views/amount.h"

#include <inttypes.h>
#include <math.h>

int cells_choose_format(const char *name, const char *output, enum format *format)
{
    static const char *const names[] = {
        [FORMAT_TABLE] = "table", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json"};
    if (!name && cli_output_is_picture(output))
        return hpci_fail(EINVAL, "this command writes a table, CSV or JSON; for a picture or a web "
                                 "page, run `shikari export -o FILE`");
    if (!name && output && hpci_name_ends_with(output, ".csv"))
        name = "csv";
    if (!name && output && hpci_name_ends_with(output, ".json"))
        name = "json";
    for (*format = FORMAT_TABLE; *format < HPCI_COUNT_OF(names); ++*format)
        if (!name || hpci_same_name(name, names[*format]))
            return 0;
    return hpci_fail(EINVAL,
                     "there is no format \"%s\" here; use table, csv or json, or see "
                     "`shikari export --help`",
                     name);
}

/* A number that is spelt for the writer's format already. */
HPCI_PRINTF(2, 3) static void add_number(struct row_writer *writer, const char *format, ...)
{
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    hpci_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    row_writer_value(writer, text, text);
}

void cell_amount(struct row_writer *writer, uint64_t value, const char *unit)
{
    if (writer->format == FORMAT_TABLE)
        row_writer_text(writer, amount_of(value, unit).text);
    else
        row_writer_unsigned(writer, value);
}

void cell_seconds(struct row_writer *writer, uint64_t ns)
{
    uint64_t whole = ns / HPCI_SECOND, fraction = ns % HPCI_SECOND;
    if (writer->format == FORMAT_TABLE)
        add_number(writer, "%" PRIu64 ".%06" PRIu64, whole, fraction / HPCI_MICROSECOND);
    else
        add_number(writer, "%" PRIu64 ".%09" PRIu64, whole, fraction);
}

void cell_percent(struct row_writer *writer, double percent)
{
    if (!isfinite(percent))
        row_writer_absent(writer);
    else if (writer->format == FORMAT_TABLE)
        add_number(writer, "%.1f%%", percent);
    else
        add_number(writer, "%.4f", percent);
}
