/* Tells the recorder where this process has its code. */
#ifndef SHIKARI_PRELOAD_MAPPINGS_H
#define SHIKARI_PRELOAD_MAPPINGS_H

#include <stdatomic.h>
#include <stdint.h>

/* Rises with each dlclose: whatever was learnt about an address may no longer hold. */
extern _Atomic uint64_t unload_count;

/* Sends the executable mappings if the one that holds a given address may be new. Call it inside a
 * channel bracket, before a message with addresses that were not sent before. */
void mappings_cover(const uint64_t *addresses, uint32_t count);

#endif
