/* Option structs that begin with their size, so that they can grow between releases. */
#ifndef HPC_BASE_OPTS_H
#define HPC_BASE_OPTS_H

#include <stddef.h>

/* Fills `ours` from the caller's struct, which may be NULL, older or newer than ours. Both begin
 * with a size_t. Fails if the size was not set, or if a field that we do not know is not zero. */
int hpci_opts_copy(void *ours, size_t our_size, const void *theirs);

#endif
