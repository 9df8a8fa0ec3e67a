/* Rows as an aligned table for people, written as they arrive. */
#ifndef MONSTER_OUTPUT_TABLE_H
#define MONSTER_OUTPUT_TABLE_H

#include "monster/output/table_layout.h"

/* Set the first three and leave the rest zero. */
struct table {
    const struct run *run;
    struct stream *stream;
    uint64_t interval_ns; /* of the rows that it is given */

    struct table_layout layout;
    size_t fitted_width;
    size_t lines_left; /* until the heading is repeated */
    uint64_t rows;
    bool has_labels;
    bool left_out_columns;
};

/* A row_handler, with the table as its context. */
void table_add(void *context, const struct row *row);

#endif
