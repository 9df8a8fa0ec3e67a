/* Rows of typed cells, written as a table, as CSV or as JSON Lines. Add the columns, then the
 * cells row by row. Only a table is held in memory until the end. */
#ifndef SHIKARI_READ_VIEWS_GRID_H
#define SHIKARI_READ_VIEWS_GRID_H

#include "base/table.h"

#include <stdint.h>

/* In the first line of JSON output. */
enum {
    VIEWS_JSON_VERSION = 1
};

enum format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON
};

/* Set `format` and `out`, and zero the rest. */
struct grid {
    enum format format;
    FILE *out;
    size_t width; /* for a table; 0 is the terminal's, and no limit in a file */
    struct hpci_table table;
    HPCI_ARRAY(const char *) names;
    struct hpci_buffer line;
    size_t cells;
};

/* The format that --format names or, if that is NULL, that the output's name implies. */
int grid_choose_format(const char *name, const char *output, enum format *format);

/* The name is borrowed. */
void grid_column(struct grid *grid, const char *name, enum hpci_align align);

void grid_text(struct grid *grid, const char *text);
void grid_absent(struct grid *grid);
void grid_integer(struct grid *grid, int64_t value);
void grid_flag(struct grid *grid, bool value);
/* For people in a table, and exact in the other formats. */
void grid_amount(struct grid *grid, uint64_t value, const char *unit);
void grid_seconds(struct grid *grid, uint64_t ns);
void grid_percent(struct grid *grid, double percent);

/* Writes what is left, and frees the grid. Write errors stay with the stream. */
void grid_end(struct grid *grid);

#endif
