/* A frame is a binary and an address, but a runtime uses its addresses again. So generated code
 * that lies where other code has lain gets a higher *generation*, which its addresses carry in
 * their upper bits. Such an address is *tagged*. */
#ifndef SHIKARI_STORE_GENERATION_H
#define SHIKARI_STORE_GENERATION_H

#include <stdint.h>

enum {
    GENERATION_SHIFT = 48,
    MAX_GENERATION = 0x7fff,
};

/* Takes an address of any binary. Those with the top bit, such as the kernel's, have no tag. */
static inline uint64_t untagged(uint64_t address)
{
    return address >> 63 ? address : address & ((UINT64_C(1) << GENERATION_SHIFT) - 1);
}

#endif
