/* A recording in a few lines. */
#ifndef SHIKARI_READ_VIEWS_SUMMARY_H
#define SHIKARI_READ_VIEWS_SUMMARY_H

#include "base/buffer.h"
#include "shikari/read/analyze/mining.h"

#include <stdio.h>

/* What was measured, for how long and with how many samples. */
void summary_print_heading(const struct mined *mined, FILE *out);

/* The sentences of store/caveats.h, escaped and wrapped. */
void summary_print_warnings(const struct recording *recording, FILE *out);

/* For the end of `record`, on writer_digest(): the heading, the `rows` costliest functions and the
 * warnings. The caller adds the next command to try. */
void summary_print(struct recording *recording, size_t rows, FILE *out);

/* The default report: the same, with the costliest libraries and the hot path, on one screen. */
void summary_print_overview(const struct mined *mined, FILE *out);

/* The members of a JSON object that say what was recorded and what it misses. */
void summary_add_json(const struct mined *mined, struct hpci_buffer *json);

#endif
