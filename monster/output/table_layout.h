/* The widths and the heading of the table of rows. They are fixed before any value is known, since
 * the table is written as its rows arrive. */
#ifndef MONSTER_OUTPUT_TABLE_LAYOUT_H
#define MONSTER_OUTPUT_TABLE_LAYOUT_H

#include "monster/data/run.h"
#include "monster/output/stream.h"

enum {
    TABLE_GAP = 2
};

/* A width of 0 leaves a field out. */
struct table_layout {
    size_t time, length, part, label;
    int time_decimals;
    size_t count; /* how many of the shown columns fit */
    uint8_t widths[RUN_MAX_COLUMNS];
};

/* `width` is the terminal's, or 0 for no limit. */
void table_layout_fit(struct table_layout *layout, const struct run *run, uint64_t interval_ns,
                      bool has_labels, size_t width);

void table_layout_heading(const struct table_layout *layout, const struct run *run,
                          struct stream *stream);

/* Appends text, which must be safe for a terminal, at the right of a field. */
void table_add_right(struct hpci_buffer *out, const char *text, size_t width);

#endif
