/* Writes rows as a table for people, as CSV or as JSON Lines. Add the columns, then the cells row
 * by row. Users' text is escaped here. Write errors stay with the file. */
#ifndef CLI_ROW_WRITER_H
#define CLI_ROW_WRITER_H

#include <stdint.h>

#include "base/table.h"
#include "cli/format.h"

/* A NULL title leaves the column out of a table, and a NULL key out of CSV and JSON. Its cells are
 * added all the same. */
struct row_column {
    const char *title;
    const char *key;
    enum hpci_align align;
};

/* Set `format` and one of the two destinations, and zero the rest. */
struct row_writer {
    enum format format;       /* a table, CSV or JSON */
    FILE *file;               /* gets CSV and JSON row by row, and a table at the end */
    struct hpci_buffer *text; /* is appended to, if there is no file */

    /* How the rows will be shown. A file supplies these, but for a width that is set. */
    size_t width; /* of a table; 0 for no limit */
    bool is_terminal;
    bool has_colour;

    bool shows_empty_table; /* a table with no rows still has its titles */

    HPCI_ARRAY(struct row_column) columns;
    struct hpci_table table;
    struct hpci_buffer pending; /* what the file has yet to get */
    size_t next;                /* the column of the next cell */
    bool has_begun;
    bool row_has_cell;
};

/* The strings are borrowed. The first form takes one name for both title and key. */
void row_writer_column(struct row_writer *writer, const char *name, enum hpci_align align);
void row_writer_columns(struct row_writer *writer, const struct row_column *columns, size_t count);

void row_writer_text(struct row_writer *writer, const char *text);

/* A number, true or false, as CSV and JSON spell it, and what a table shows for it. An empty
 * `exact` is an absent value. */
void row_writer_value(struct row_writer *writer, const char *exact, const char *shown);

void row_writer_absent(struct row_writer *writer);
void row_writer_integer(struct row_writer *writer, int64_t value);
void row_writer_unsigned(struct row_writer *writer, uint64_t value);
void row_writer_bool(struct row_writer *writer, bool value);

/* Writes what is left, and frees the writer's memory. New columns may follow. */
void row_writer_end(struct row_writer *writer);

#endif
