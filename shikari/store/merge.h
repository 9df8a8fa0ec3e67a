/* Adds recordings together. Each keeps its host and rank, and its times count from its own start.
 */
#ifndef SHIKARI_STORE_MERGE_H
#define SHIKARI_STORE_MERGE_H

#include "shikari/store/writer.h"

/* Set `writer`, which has nothing in it yet, and zero the rest. */
struct merge {
    struct writer *writer;
    uint32_t origin_count;
};

/* Refuses a recording whose event or weights differ from the first's. Details that the first lacks
 * are left out with a note, and so is the weight `woken`. `name` is for messages. */
int merge_recording(struct merge *merge, const struct recording *recording, const char *name);

#endif
