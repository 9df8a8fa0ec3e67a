/* How a column's values are spread over the rows, drawn with block characters. */
#ifndef MONSTER_OUTPUT_HISTOGRAM_H
#define MONSTER_OUTPUT_HISTOGRAM_H

#include "monster/data/digest.h"
#include "monster/output/stream.h"

void histogram_write(struct stream *stream, struct digest *digest, size_t column);

#endif
