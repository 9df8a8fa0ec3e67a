/* Blocks of the C library's allocator with guards round them, and a quarantine for freed ones.
 * `stack` is the key of the caller's stack. Errors are sent to the recorder. */
#ifndef SHIKARI_RECORD_PRELOAD_GUARDED_BLOCKS_H
#define SHIKARI_RECORD_PRELOAD_GUARDED_BLOCKS_H

#include <malloc.h>
#include <stdint.h>

#include "shikari/record/preload/host.h"

/* Set it before any call. */
extern HIDDEN struct real_allocator {
    __typeof__(malloc) *malloc;
    __typeof__(calloc) *calloc;
    __typeof__(realloc) *realloc;
    __typeof__(free) *free;
    __typeof__(memalign) *memalign;
    __typeof__(malloc_usable_size) *usable_size;
} real_allocator;

/* The alignment is a power of two. Only a block with malloc's own alignment can be `zeroed`. */
void *guarded_allocate(size_t size, size_t alignment, bool zeroed, uint64_t stack);

/* The block is not NULL in these. A pointer that cannot be freed is reported and left alone. */
void guarded_free(void *block, uint64_t stack);
void *guarded_resize(void *block, size_t size, uint64_t stack);
size_t guarded_size(void *block);

#endif
