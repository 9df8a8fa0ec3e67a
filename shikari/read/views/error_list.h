/* The errors of the preset heap-check, each with its stacks, in place of a table of functions. */
#ifndef SHIKARI_READ_VIEWS_ERROR_LIST_H
#define SHIKARI_READ_VIEWS_ERROR_LIST_H

#include "shikari/read/analyze/mined.h"

#include <stdio.h>

bool error_list_applies(const struct recording *recording);

/* Errors with the same stacks are shown once. `briefly` is for the end of `record`. */
void error_list_print(const struct mined *mined, bool briefly, FILE *out);

#endif
