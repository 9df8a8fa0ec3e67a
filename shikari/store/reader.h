/* Reads a recording into memory. */
#ifndef SHIKARI_STORE_READER_H
#define SHIKARI_STORE_READER_H

#include "shikari/store/recording.h"

#include <stdio.h>

/* Fills an uninitialised `recording`, showing progress on a terminal. `name` is for messages. A
 * file that is cut short or damaged gives all that can be trusted, and sets recording->damage.
 * Returns 0, or a negative errno with nothing to free. */
int recording_read(struct recording *recording, FILE *file, const char *name);

/* The same for a path; "-" is standard input. */
int recording_read_path(struct recording *recording, const char *path);

#endif
