/* Copies a basic block into the code cache, and adds the counting. */
#ifndef SIMULATOR_X86_64_TRANSLATE_H
#define SIMULATOR_X86_64_TRANSLATE_H

#include "simulator/x86_64/code_cache.h"

enum translation_flag {
    TRANSLATE_TARGET = 1 << 0, /* an indirect branch goes there */
    TRANSLATE_SINGLE = 1 << 1,
};

/* Hold the lock, save the vector state, and see that the cache has room. Returns NULL, and the
 * reason in `failure`, if the first instruction cannot be simulated. */
struct block *translate(struct code_cache *cache, uint64_t pc, uint32_t flags,
                        enum exit_kind *failure);

/* Hold the lock. Returns whether it was new. */
bool translate_leave_uncounted(struct hpci_uncounted_code code);

#endif
