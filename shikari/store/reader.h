/* Reads a recording into memory. */
#ifndef SHIKARI_STORE_READER_H
#define SHIKARI_STORE_READER_H

#include "shikari/store/recording.h"

#include <stdio.h>

/* Fills an uninitialised `recording`, showing progress on a terminal. `name` is for messages. A
 * file that is cut short or damaged gives all that can be trusted, and sets recording->damage.
 * Returns 0, or a negative errno with nothing to free. */
int recording_read(struct recording *recording, FILE *file, const char *name);

/* "-" gives stdin. NULL on failure. */
FILE *recording_open_path(const char *path);

/* Whether the file begins otherwise than ours do. It takes nothing from the file. */
bool recording_is_foreign(FILE *file);

/* Fails if a weight adds up to 2^63 or more. Below that, no sum in any view can overflow. */
int recording_check_totals(const struct recording *recording, const char *name);

#endif
