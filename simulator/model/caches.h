/* Set-associative caches of lines or pages. A zeroed one holds nothing.
 *
 * Searches go through a whole set without a branch, because where a line sits is the one thing that
 * the host's own predictor cannot guess. */
#ifndef SIMULATOR_MODEL_CACHES_H
#define SIMULATOR_MODEL_CACHES_H

#include "simulate/interface.h"

#include <stddef.h>

enum {
    LINE_SHIFT = 6,
    FILTER_SIZE = 4096,
    HINTS_TO_AN_ENTRY = 2
};

struct entry {
    uint64_t line;
    uint64_t state; /* the time of its last use, above these two bits */
};

enum {
    ENTRY_DIRTY = 1,
    ENTRY_REFERENCED = 2,
    ENTRY_TICK = 4
};

/* It replaces the least recently used line. Threads may share one: a race costs a line at worst. */
struct cache {
    struct entry *entries;
    uint8_t *hints; /* by a line's low bits: the way that such a line was last seen in */
    uint64_t hint_mask;
    uint64_t now;
    uint32_t sets, ways;
};

/* A first-level cache replaces by CLOCK, so a hit on a line that is marked as referenced changes
 * nothing. The filters list such lines, by the low half of their addresses, for translated code to
 * look up inline. Only what they lack reaches the model. */
struct l1_cache {
    uint32_t referenced[FILTER_SIZE];
    uint32_t dirty[FILTER_SIZE];    /* and referenced */
    uint8_t residents[FILTER_SIZE]; /* how many of its lines belong to each slot of the filters */
    struct cache cache;
    uint8_t *hands;
};

static inline size_t cache_set(const struct cache *cache, uint64_t line)
{
    const uint32_t mask = cache->sets - 1;

    return cache->sets & mask ? (uint32_t)line % cache->sets : line & mask;
}

/* The line's entry in its set, or NULL. */
static inline struct entry *cache_find(const struct cache *cache, struct entry *set, uint64_t line)
{
    uint8_t *const hint = &cache->hints[line & cache->hint_mask];
    uint32_t found = *hint;

    if (set[found].line == line)
        return &set[found];
    for (uint32_t way = 0; way < cache->ways; way++)
        found = set[way].line == line ? way : found;
    *hint = (uint8_t)found;
    return set[found].line == line ? &set[found] : NULL;
}

static inline struct entry *cache_set_of(const struct cache *cache, uint64_t line)
{
    return cache->entries + cache_set(cache, line) * cache->ways;
}

enum lookup {
    HIT,
    MISS,
    MISS_WITH_WRITE_BACK
};

/* Puts a line in the place of the oldest of its set. */
enum lookup cache_replace(struct cache *cache, struct entry *set, uint64_t line);

static inline enum lookup cache_touch(struct cache *cache, uint64_t line)
{
    struct entry *const set = cache_set_of(cache, line);
    struct entry *const entry = cache_find(cache, set, line);

    if (!entry)
        return cache_replace(cache, set, line);
    entry->state = (cache->now += ENTRY_TICK) | (entry->state & ENTRY_DIRTY);
    return HIT;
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

static inline struct entry *l1_find(const struct l1_cache *l1, uint64_t line)
{
    return l1->residents[line % FILTER_SIZE] ? cache_find(&l1->cache, cache_set_of(&l1->cache, line), line)
                                             : NULL;
}

/* Turns the set's hand to an entry that has not been referenced since its last turn, and puts the
 * line there. */
static inline struct entry *l1_replace(struct l1_cache *l1, uint64_t line)
{
    const size_t index = cache_set(&l1->cache, line);
    const uint32_t ways = l1->cache.ways;
    struct entry *const set = l1->cache.entries + index * ways;
    uint32_t hand = l1->hands[index];

    for (; set[hand].state & ENTRY_REFERENCED; hand = hand + 1 == ways ? 0 : hand + 1) {
        set[hand].state &= ENTRY_DIRTY;
        filter_remove(l1->referenced, set[hand].line);
        if (set[hand].state)
            filter_remove(l1->dirty, set[hand].line);
    }
    if (set[hand].line)
        l1->residents[set[hand].line % FILTER_SIZE]--;
    l1->residents[line % FILTER_SIZE]++;
    l1->hands[index] = (uint8_t)(hand + 1 == ways ? 0 : hand + 1);
    l1->cache.hints[line & l1->cache.hint_mask] = (uint8_t)hand;
    set[hand] = (struct entry){line, 0};
    return &set[hand];
}

/* The memory that a cache needs, and the cache in it. */
size_t cache_bytes(struct hpci_cache_geometry geometry);
struct cache cache_in(char *memory, struct hpci_cache_geometry geometry);

#endif
