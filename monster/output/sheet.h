/* A small table of results, such as a summary or a comparison, that is described once and written
 * as a table for people, as CSV or as JSON Lines. */
#ifndef MONSTER_OUTPUT_SHEET_H
#define MONSTER_OUTPUT_SHEET_H

#include "base/table.h"
#include "monster/data/run.h"
#include "monster/output/quantity.h"
#include "monster/output/stream.h"

/* A NULL title leaves the field out of the table, and a NULL key out of the machine formats. */
struct sheet_field {
    const char *title;
    const char *key;
    enum hpci_align align;
};

struct sheet {
    struct stream *stream;
    enum format format;
    const struct sheet_field *fields;
    size_t count;
    size_t next; /* the field that the next cell fills */
    struct hpci_table table;
};

/* `name` is the "format" of the JSON header. Cells then follow, row by row. */
void sheet_begin(struct sheet *sheet, struct stream *stream, enum format format, const char *name,
                 const struct sheet_field *fields, size_t count);

void sheet_text(struct sheet *sheet, const char *text);

/* Machine formats get the number, and people get `text`. */
void sheet_number(struct sheet *sheet, double number, const char *text);

/* Two cells, for SHEET_COLUMN_FIELDS: a table has the name and a unit that values do not show in
 * one, and machine formats have them apart. */
void sheet_column(struct sheet *sheet, const struct column *column);
/* clang-format off */
#define SHEET_COLUMN_FIELDS {"", "column", HPCI_LEFT_CUT}, {NULL, "unit", HPCI_LEFT}
/* clang-format on */

/* A value in the column's unit. */
void sheet_quantity(struct sheet *sheet, const struct column *column, double value,
                    enum precision precision, uint32_t flags);

/* What qualifies a row's values, for machine formats; a table has "~" and its caveats instead. */
void sheet_flags(struct sheet *sheet, uint32_t flags);
/* clang-format off */
#define SHEET_FLAGS_FIELD {NULL, "flags", HPCI_LEFT}
/* clang-format on */

void sheet_end(struct sheet *sheet);

/* The measured time, where it stands among the columns. */
extern const struct column seconds_column;

#endif
