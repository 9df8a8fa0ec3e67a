/* --at: the heap as it stood at a mark or a time. */
#ifndef SHIKARI_READ_ANALYZE_HEAP_MOMENT_H
#define SHIKARI_READ_ANALYZE_HEAP_MOMENT_H

#include "shikari/store/recording.h"

/* Replaces live-bytes and live-blocks by what they were at `when`, makes live-bytes the default
 * weight, and adds a note on the moment. Returns 0, or a negative errno if that is not known. */
int heap_moment_apply(struct recording *recording, const char *when);

#endif
