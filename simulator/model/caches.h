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
};

/* Small, so that a set fills few of the host's lines. Lines 256 GiB apart are taken for one. */
struct entry {
    uint32_t line;
    uint32_t state; /* the time of its last use, above these two bits */
};

enum {
    ENTRY_DIRTY = 1,
    ENTRY_REFERENCED = 2,
    ENTRY_TICK = 4
};

/* It replaces the least recently used line. Threads may share one: a race costs a line at worst. */
struct cache {
    struct entry *entries;
    uint32_t now;
    uint32_t sets, ways;
};

/* A first-level cache replaces by CLOCK, so a hit on a line that is marked as referenced changes
 * nothing. The filters list such lines, by the low half of their negated addresses, for translated
 * code to look up inline. Only what they lack reaches the model. */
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
    struct entry *found = NULL;

    for (struct entry *entry = set; entry < set + cache->ways; entry++) {
        found = entry->line == (uint32_t)line ? entry : found;
        __asm__("" : "+r"(found)); /* keeps the compiler from making a branch of it */
    }
    return found;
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

/* Puts a line in the place of the oldest of its set. Ages survive the clock's wrapping round. */
static inline enum lookup cache_replace(struct cache *cache, struct entry *set, uint64_t line)
{
    const uint32_t now = cache->now += ENTRY_TICK;
    uint64_t oldest = 0; /* its age, above its way */

    for (uint32_t way = 0; way < cache->ways; way++) {
        const uint64_t age = (uint64_t)(now - set[way].state) << 32 | way;

        oldest = age > oldest ? age : oldest;
    }
    struct entry *const victim = &set[(uint32_t)oldest];
    const bool is_dirty = victim->state & ENTRY_DIRTY;
    *victim = (struct entry){(uint32_t)line, now};
    return is_dirty ? MISS_WITH_WRITE_BACK : MISS;
}

static inline enum lookup cache_touch(struct cache *cache, uint64_t line)
{
    struct entry *const set = cache_set_of(cache, line);
    struct entry *const entry = cache_find(cache, set, line);

    if (!entry)
        return cache_replace(cache, set, line);
    entry->state = (cache->now += ENTRY_TICK) | (entry->state & ENTRY_DIRTY);
    return HIT;
}

static inline uint32_t filter_entry(uint64_t line)
{
    return (uint32_t) - (line << LINE_SHIFT);
}

static inline bool filter_has(const uint32_t *filter, uint64_t line)
{
    return filter[line % FILTER_SIZE] == filter_entry(line);
}

static inline void filter_add(uint32_t *filter, uint64_t line)
{
    filter[line % FILTER_SIZE] = filter_entry(line);
}

/* The slot may be another line's. That one only takes the slow way once more. */
static inline void filter_remove(uint32_t *filter, uint64_t line)
{
    filter[line % FILTER_SIZE] = filter_entry(line + FILTER_SIZE / 2);
}

static inline struct entry *l1_find(const struct l1_cache *l1, uint64_t line)
{
    return l1->residents[line % FILTER_SIZE]
               ? cache_find(&l1->cache, cache_set_of(&l1->cache, line), line)
               : NULL;
}

static inline void l1_unmark(struct l1_cache *l1, struct entry *entry)
{
    entry->state &= ENTRY_DIRTY;
    filter_remove(l1->referenced, entry->line);
    if (entry->state)
        filter_remove(l1->dirty, entry->line);
}

/* Turns the set's hand to an entry that has not been referenced since its last turn, and puts the
 * line there. The line before it loses its mark, so that the accesses which brought a line in do
 * not earn it a second turn. That keeps the misses close to those of true LRU. */
static inline struct entry *l1_replace(struct l1_cache *l1, uint64_t line)
{
    const size_t index = cache_set(&l1->cache, line);
    const uint32_t ways = l1->cache.ways;
    struct entry *const set = l1->cache.entries + index * ways;
    uint32_t hand = l1->hands[index];

    do {
        l1_unmark(l1, &set[hand]);
        hand = hand + 1 == ways ? 0 : hand + 1;
    } while (set[hand].state & ENTRY_REFERENCED);
    if (set[hand].line)
        l1->residents[set[hand].line % FILTER_SIZE]--;
    l1->residents[line % FILTER_SIZE]++;
    l1->hands[index] = (uint8_t)hand;
    set[hand] = (struct entry){(uint32_t)line, 0};
    return &set[hand];
}

static inline size_t cache_bytes(struct hpci_cache_geometry geometry)
{
    return (size_t)geometry.sets * geometry.ways * sizeof(struct entry);
}

#endif
