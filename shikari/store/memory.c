#include "shikari/store/memory.h"

#include "cli/exit.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 16
};

void *new_zeroed(size_t count, size_t size)
{
    return must(calloc(count ? count : 1, size ? size : 1));
}

void *new_copy(const void *items, size_t count, size_t size)
{
    void *copy = new_zeroed(count, size);
    if (count)
        memcpy(copy, items, count * size);
    return copy;
}

void *with_room(void *items, uint32_t count, size_t size)
{
    if (items && (count < FIRST_CAPACITY || (count & (count - 1))))
        return items;
    if (count > INT32_MAX)
        die_out_of_memory();
    return must(reallocarray(items, count ? (size_t)count * 2 : FIRST_CAPACITY, size));
}
