/* The kinds of cell in shikari's views. Each is rounded for people in a table, and exact in CSV and
 * JSON. */
#ifndef SHIKARI_READ_VIEWS_CELLS_H
#define SHIKARI_READ_VIEWS_CELLS_H

#include "cli/row_writer.h"

/* In the first line of JSON output. */
enum {
    VIEWS_JSON_VERSION = 1
};

/* The format that --format names or, if that is NULL, that the output's name implies. */
int cells_choose_format(const char *name, const char *output, enum format *format);

void cell_amount(struct row_writer *writer, uint64_t value, const char *unit);
void cell_seconds(struct row_writer *writer, uint64_t ns);
void cell_percent(struct row_writer *writer, double percent);

#endif
