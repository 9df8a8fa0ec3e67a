/* Sends what an allocator's functions do. A free is sent before the block is given back and an
 * allocation after it is taken, so that two owners of one address arrive in their true order. */
#ifndef SHIKARI_RECORD_PRELOAD_ALLOCATIONS_H
#define SHIKARI_RECORD_PRELOAD_ALLOCATIONS_H

#include "shikari/record/preload/stack.h"

/* Returns the block, which may be NULL. */
void *allocated(void *block, size_t size, const struct caller *caller);

void freeing(const void *block);

/* They go around a call that moves a block, and keeps it if it fails. */
void resizing(const void *block, const struct caller *caller);
void *resized(void *block, size_t size, const struct caller *caller);

#endif
