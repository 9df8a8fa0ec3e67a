/* Finds the blocks that a stopped process can no longer reach. The search is conservative: any
 * aligned word that points into a block keeps it. */
#ifndef SHIKARI_RECORD_TRACE_LEAKS_H
#define SHIKARI_RECORD_TRACE_LEAKS_H

#include "shikari/record/trace/freeze.h"
#include "shikari/record/trace/heap.h"
#include "shikari/record/trace/memory.h"

/* Sets each site's `leaked`. `forked` says that the process also has blocks of its parent's, which
 * the heap does not list. */
void leaks_find(struct heap *heap, const struct memory *memory, const struct freeze *threads,
                bool forked);

#endif
