/* Set-associative caches of lines or pages. A zeroed one holds nothing. */
#ifndef SIMULATOR_MODEL_CACHES_H
#define SIMULATOR_MODEL_CACHES_H

#include "simulate/interface.h"

#include <stddef.h>

enum {
    LINE_SHIFT = 6,
    FILTER_SIZE = 4096,
};

/* An entry is a line's number above these two bits. */
enum {
    ENTRY_DIRTY = 1,
    ENTRY_REFERENCED = 2,
    ENTRY_SHIFT = 2
};

struct cache {
    uint64_t *entries;
    uint32_t sets, ways;
};

/* A first-level cache replaces by CLOCK, so a hit on a line that is marked as referenced changes
 * nothing. The filters list such lines, by the low half of their addresses, for translated code to
 * look up inline. Only what they lack reaches the model. */
struct l1_cache {
    uint32_t referenced[FILTER_SIZE];
    uint32_t dirty[FILTER_SIZE]; /* and referenced */
    struct cache cache;
    uint8_t *hands;
};

static inline size_t cache_bytes(struct hpci_cache_geometry geometry)
{
    return (size_t)geometry.sets * geometry.ways * sizeof(uint64_t);
}

static inline size_t cache_set(const struct cache *cache, uint64_t line)
{
    const uint32_t mask = cache->sets - 1;

    return cache->sets & mask ? (uint32_t)line % cache->sets : line & mask;
}

/* Makes `line` the most recently used of its set. Returns its entry if it was there, and otherwise
 * the entry that made room. Threads may share a cache: a race costs an entry at worst. */
static inline uint64_t cache_touch(const struct cache *cache, uint64_t line)
{
    uint64_t *const set = cache->entries + cache_set(cache, line) * cache->ways;
    const uint32_t ways = cache->ways;
    uint64_t moved = set[0];

    for (uint32_t way = 1; way < ways && moved >> ENTRY_SHIFT != line; way++) {
        const uint64_t next = set[way];
        set[way] = moved;
        moved = next;
    }
    set[0] = moved >> ENTRY_SHIFT == line ? moved : line << ENTRY_SHIFT;
    return moved;
}

/* The line's entry, or NULL. */
static inline uint64_t *cache_find(const struct cache *cache, uint64_t line)
{
    uint64_t *const set = cache->entries + cache_set(cache, line) * cache->ways;

    for (uint32_t way = 0; way < cache->ways; way++)
        if (set[way] >> ENTRY_SHIFT == line)
            return &set[way];
    return NULL;
}

static inline bool filter_has(const uint32_t *filter, uint64_t line)
{
    return filter[line % FILTER_SIZE] == (uint32_t)(line << LINE_SHIFT);
}

static inline void filter_add(uint32_t *filter, uint64_t line)
{
    filter[line % FILTER_SIZE] = (uint32_t)(line << LINE_SHIFT);
}

/* The slot may be another line's. That one only takes the slow way once more. */
static inline void filter_remove(uint32_t *filter, uint64_t line)
{
    filter[line % FILTER_SIZE] = (uint32_t)(~line << LINE_SHIFT);
}

/* Turns the set's hand to an entry that has not been referenced since its last turn. */
static inline uint64_t *l1_victim(struct l1_cache *l1, uint64_t line)
{
    const size_t index = cache_set(&l1->cache, line);
    const uint32_t ways = l1->cache.ways;
    uint64_t *const set = l1->cache.entries + index * ways;

    for (uint32_t hand = l1->hands[index];;) {
        uint64_t *const entry = &set[hand];

        hand = hand + 1 == ways ? 0 : hand + 1;
        if (!(*entry & ENTRY_REFERENCED)) {
            l1->hands[index] = (uint8_t)hand;
            return entry;
        }
        *entry &= ~(uint64_t)ENTRY_REFERENCED;
        filter_remove(l1->referenced, *entry >> ENTRY_SHIFT);
        if (*entry & ENTRY_DIRTY)
            filter_remove(l1->dirty, *entry >> ENTRY_SHIFT);
    }
}

#endif
