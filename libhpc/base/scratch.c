#include "base/scratch.h"

#include <stdlib.h>

#include "base/error.h"

void *hpci_scratch_new(size_t count, size_t size)
{
    void *const items = calloc(count, size);

    if (!items)
        hpci_fail_memory();
    return items;
}

/* Before glibc 2.33, free() may change errno. */
void hpci_scratch_free(const void *variable)
{
    const int errnum = errno;

    free(*(void *const *)variable);
    errno = errnum;
}
