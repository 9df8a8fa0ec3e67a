/* Large local variables on the heap, since a caller's thread or fiber may have a stack of 16 KiB.
 */
#ifndef HPC_BASE_SCRATCH_H
#define HPC_BASE_SCRATCH_H

#include <stddef.h>

/* Declares a pointer to `count` zeroed items that last until the end of the block. When memory is
 * short it is NULL, and the failure's message is set. */
#define HPCI_SCRATCH(type, name, count)                                                            \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                                               \
    __attribute__((cleanup(hpci_scratch_free))) type *const name =                                 \
        hpci_scratch_new(count, sizeof(type))

void *hpci_scratch_new(size_t count, size_t size);
void hpci_scratch_free(const void *variable);

#endif
