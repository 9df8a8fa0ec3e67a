/* Set-associative caches of lines or pages. A zeroed one holds nothing.
 *
 * They replace by CLOCK, so a hit on a line that is marked as referenced changes nothing. A filter
 * lists the lines by their low bits, with their marks, and so answers most lookups with one load.
 * Translated code reads the first level's filter inline. Threads may share a cache: a race costs a
 * line at worst. Lines that are a multiple of 4 GiB apart are taken for one, and the two on either
 * side of such a multiple match an empty slot, so they always hit. */
#ifndef SIMULATOR_MODEL_CACHES_H
#define SIMULATOR_MODEL_CACHES_H

#include "simulate/interface.h"

#include <stddef.h>

#define INLINED inline __attribute__((always_inline))

enum {
    LINE_SHIFT = 6,
    LINE_MASK = (1 << (32 - LINE_SHIFT)) - 1,
    L1_FILTER_SIZE = 1 << 16, /* a 16-bit move finds the slot */
};

/* A filter's entry is the negated address of its line, changed by these bits. The second is one
 * that the slot implies, so an entry with it is no other line's. */
enum {
    ENTRY_DIRTY = 1, /* never in the first level */
    ENTRY_UNMARKED = 1 << LINE_SHIFT,
};

struct set {
    uint8_t hand;     /* at the line that came in last */
    uint8_t unlisted; /* its lines whose slot in the filter another has taken */
};

struct cache {
    uint32_t *filter;
    uint32_t *dirty; /* NULL, or a second filter of the lines that have been written */
    uint32_t *lines; /* set by set; 0 is none */
    struct set *sets;
    uint32_t filter_mask, set_mask; /* the latter is 0 unless the sets are a power of two */
    struct hpci_cache_geometry geometry;
    uint64_t write_backs;
};

/* The memory that a cache needs, and the cache in it. `filter` may be NULL, or have L1_FILTER_SIZE
 * slots. */
size_t cache_bytes(struct hpci_cache_geometry geometry);
struct cache cache_in(void *memory, struct hpci_cache_geometry geometry, uint32_t *filter);

static inline uint32_t filter_entry(uint64_t line)
{
    return 0 - (uint32_t)(line << LINE_SHIFT);
}

static inline uint32_t *slot_of_line(const struct cache *cache, uint64_t line)
{
    return &cache->filter[line & cache->filter_mask];
}

static inline bool lists(uint32_t entry, uint64_t line)
{
    return ((entry ^ filter_entry(line)) & ~(uint32_t)(ENTRY_UNMARKED | ENTRY_DIRTY)) == 0;
}

static inline uint32_t set_of(const struct cache *cache, uint32_t line)
{
    return cache->set_mask ? line & cache->set_mask : line % cache->geometry.sets;
}

/* For a line whose slot is taken, or that may be unlisted itself. Returns whether it was there. */
bool cache_resolve_conflict(struct cache *cache, uint32_t line);

/* Returns whether it was marked. */
static INLINED bool unmark(const struct cache *cache, uint32_t line)
{
    uint32_t *const slot = slot_of_line(cache, line);
    const uint32_t entry = *slot;

    if ((entry & ~(uint32_t)ENTRY_DIRTY) != filter_entry(line))
        return false;
    *slot = entry ^ ENTRY_UNMARKED;
    if (cache->dirty && cache->dirty[line & cache->filter_mask] == entry)
        cache->dirty[line & cache->filter_mask] = entry ^ ENTRY_UNMARKED;
    return true;
}

static INLINED void evict(struct cache *cache, struct set *set, uint32_t line)
{
    uint32_t *const slot = slot_of_line(cache, line);

    if (!lists(*slot, line)) {
        set->unlisted--;
        return;
    }
    cache->write_backs += *slot & ENTRY_DIRTY;
    *slot = 0;
    if (cache->dirty)
        cache->dirty[line & cache->filter_mask] = 0;
}

/* Turns the hand to a line that has not been referenced since its last turn, and replaces it. The
 * line that came in last loses its mark, so that the accesses which brought it in do not earn it a
 * second turn. That keeps the misses close to those of true LRU. */
static INLINED void replace(struct cache *cache, uint32_t index, uint32_t line)
{
    const uint32_t ways = cache->geometry.ways;
    uint32_t *const lines = cache->lines + (size_t)index * ways;
    struct set *const set = &cache->sets[index];
    uint32_t hand = set->hand;

    if (lines[hand])
        unmark(cache, lines[hand]);
    do
        hand = hand + 1 == ways ? 0 : hand + 1;
    while (lines[hand] && unmark(cache, lines[hand]));
    if (lines[hand])
        evict(cache, set, lines[hand]);
    lines[hand] = line;
    set->hand = (uint8_t)hand;
}

/* Marks a line that is listed, and returns whether it is. */
static INLINED bool cache_hits(const struct cache *cache, uint64_t line)
{
    uint32_t *const slot = slot_of_line(cache, line);
    const uint32_t entry = *slot;

    if (!lists(entry, line))
        return false;
    if ((entry ^ filter_entry(line)) & ENTRY_UNMARKED)
        *slot = entry ^ ENTRY_UNMARKED;
    return true;
}

/* For a line that is not listed. Returns whether it had to be brought in. */
static INLINED bool cache_bring_in(struct cache *cache, uint64_t whole_line)
{
    const uint32_t line = whole_line & LINE_MASK, index = set_of(cache, line);
    uint32_t *const slot = slot_of_line(cache, line);
    const bool was_there =
        (*slot || cache->sets[index].unlisted) && cache_resolve_conflict(cache, line);

    if (!was_there)
        replace(cache, index, line);
    *slot = filter_entry(line);
    return !was_there;
}

bool cache_misses_unlisted(struct cache *cache, uint64_t line);

static INLINED bool cache_misses(struct cache *cache, uint64_t line)
{
    return !cache_hits(cache, line) && cache_misses_unlisted(cache, line);
}

#endif
