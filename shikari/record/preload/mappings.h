/* Tells the recorder where this process has its code. */
#ifndef SHIKARI_RECORD_PRELOAD_MAPPINGS_H
#define SHIKARI_RECORD_PRELOAD_MAPPINGS_H

#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/unloads.h"

/* Asking the loader what it has loaded would take a lock that a fork may have left held. So each
 * page is remembered once it lies in a mapping that was sent. */
static inline _Atomic uint64_t *page_slot(uint64_t address)
{
    return &process_state->sent.pages[(address >> 12) % SENT_PAGE_SLOTS];
}

static inline uint64_t page_key(uint64_t address)
{
    return address >> 12 | unload_count << 48;
}

static inline bool mappings_are_covering(uint64_t address)
{
    return atomic_load_explicit(page_slot(address), memory_order_acquire) == page_key(address);
}

/* Sends the executable mappings if the one that holds a given address may be new. Call it inside a
 * channel bracket, before a message with addresses that were not sent before. */
void mappings_cover(const uint64_t *addresses, uint32_t count);

#endif
