/* The rows of a function in the order of its instructions. */
#ifndef SHIKARI_READ_ANNOTATE_BY_ADDRESS_H
#define SHIKARI_READ_ANNOTATE_BY_ADDRESS_H

#include "shikari/read/annotate/draft.h"

/* `with_source` puts a source row above each run of instructions from one line. */
void add_rows_by_address(struct draft *draft, bool with_source);

#endif
