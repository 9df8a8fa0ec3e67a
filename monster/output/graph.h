/* Columns over time, drawn with block characters. */
#ifndef MONSTER_OUTPUT_GRAPH_H
#define MONSTER_OUTPUT_GRAPH_H

#include "monster/output/choice.h"
#include "monster/output/stream.h"

/* Draws the chosen columns, which the digest must follow, over one time axis. With `max_lines`
 * they are made lower, and if need be fewer, to fit. */
void graph_write(struct stream *stream, const struct digest *digest, const struct choice *choice,
                 size_t max_lines);

#endif
