/* The rows of a function in the order of its source. */
#ifndef SHIKARI_READ_ANNOTATE_BY_LINE_H
#define SHIKARI_READ_ANNOTATE_BY_LINE_H

#include "shikari/read/annotate/draft.h"

void add_rows_by_line(struct draft *draft);

#endif
