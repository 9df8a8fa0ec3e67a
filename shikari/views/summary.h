/* A recording in a few lines. */
#ifndef SHIKARI_VIEWS_SUMMARY_H
#define SHIKARI_VIEWS_SUMMARY_H

#include "shikari/analyze/mining.h"

#include <stdio.h>

/* What was measured, for how long and with how many samples. */
void summary_print_heading(const struct mined *mined, FILE *out);

/* The sentences of store/honesty.h, escaped and wrapped. */
void summary_print_warnings(const struct recording *recording, FILE *out);

/* For the end of `record`, on writer_digest(): the heading, the `rows` costliest functions and the
 * warnings. The caller adds the next command to try. */
void summary_print(struct recording *recording, size_t rows, FILE *out);

#endif
