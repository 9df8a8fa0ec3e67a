/* Which memory can be read without a fault. Unwind tables do not know of a switched stack, and a
 * frame pointer may be any number, so no address that comes from either is trusted. */
#ifndef SHIKARI_RECORD_PRELOAD_READABLE_H
#define SHIKARI_RECORD_PRELOAD_READABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct address_range {
    uint64_t start, size;
};

static inline bool range_holds(struct address_range range, uint64_t address)
{
    return address - range.start < range.size;
}

/* Asks the kernel, with a system call for each page. Changes errno. */
bool is_readable(uint64_t address, size_t size);

/* Readable memory around the address, or an empty range. On the calling thread's own stack that is
 * all the rest of it, and mostly needs no system call. Changes errno. */
struct address_range readable_around(uint64_t address);

#endif
