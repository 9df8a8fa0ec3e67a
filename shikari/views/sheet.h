/* Rows of typed cells, written as a table, as CSV or as JSON Lines. Add the columns, then the
 * cells row by row. Only a table is held in memory until the end. */
#ifndef SHIKARI_VIEWS_SHEET_H
#define SHIKARI_VIEWS_SHEET_H

#include "base/table.h"

#include <stdint.h>

enum format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON
};

/* Set `format` and `out`, and zero the rest. */
struct sheet {
    enum format format;
    FILE *out;
    size_t width; /* for a table; 0 is the terminal's, and no limit in a file */
    struct hpci_table table;
    HPCI_ARRAY(const char *) names;
    struct hpci_buffer line;
    size_t cells;
};

/* The format that --format names or, if that is NULL, that the output's name implies. */
int sheet_choose_format(const char *name, const char *output, enum format *format);

/* The name is borrowed. */
void sheet_column(struct sheet *sheet, const char *name, enum hpci_align align);

void sheet_text(struct sheet *sheet, const char *text);
void sheet_absent(struct sheet *sheet);
void sheet_integer(struct sheet *sheet, int64_t value);
void sheet_flag(struct sheet *sheet, bool value);
/* For people in a table, and exact in the other formats. */
void sheet_amount(struct sheet *sheet, uint64_t value, const char *unit);
void sheet_seconds(struct sheet *sheet, uint64_t ns);
void sheet_percent(struct sheet *sheet, double percent);

/* Writes what is left, and frees the sheet. Write errors stay with the stream. */
void sheet_end(struct sheet *sheet);

#endif
