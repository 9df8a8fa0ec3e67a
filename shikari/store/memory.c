#include "shikari/store/memory.h"

#include "cli/exit.h"

#include <stdlib.h>
#include <string.h>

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
