/* What `monster windows` writes: rows by interval, and the list of windows and pixmaps. */
#ifndef MONSTER_WINDOWS_TABLES_H
#define MONSTER_WINDOWS_TABLES_H

#include "cli/row_writer.h"
#include "monster/output/stream.h"
#include "monster/windows/inventory.h"

struct redraw_row {
    uint64_t time_ns; /* of its end, from the start */
    uint64_t length_ns;
    uint64_t redraws;
    uint64_t pixels;
    uint64_t bytes;   /* held at its end */
    double server_ns; /* or NAN */
};

/* A table's rows are written as they come. row_writer_end() follows the last. */
void tables_begin_rows(struct row_writer *writer, struct stream *stream, enum format format);
void tables_add_row(struct row_writer *writer, const struct redraw_row *row);

/* `whole` has the totals of the run, or is NULL if redraws were not counted. Sorts the list. */
void tables_write_list(struct stream *stream, enum format format, inventory *found,
                       const struct redraw_row *whole);

#endif
