#include "simulator/model/caches.h"

/* A power of two, and enough for the lines of one set to have hints of their own. */
static size_t hint_count(struct hpci_cache_geometry geometry)
{
    size_t count = FILTER_SIZE;

    while (count < (size_t)HINTS_TO_AN_ENTRY * geometry.sets * geometry.ways)
        count *= 2;
    return count;
}

size_t cache_bytes(struct hpci_cache_geometry geometry)
{
    return hint_count(geometry) + (size_t)geometry.sets * geometry.ways * sizeof(struct entry);
}

struct cache cache_in(char *memory, struct hpci_cache_geometry geometry)
{
    return (struct cache){.hints = (uint8_t *)memory,
                          .hint_mask = hint_count(geometry) - 1,
                          .entries = (struct entry *)(memory + hint_count(geometry)),
                          .sets = geometry.sets,
                          .ways = geometry.ways};
}

enum lookup cache_replace(struct cache *cache, struct entry *set, uint64_t line)
{
    uint64_t oldest = set[0].state;
    uint32_t victim = 0;

    for (uint32_t way = 1; way < cache->ways; way++) {
        const uint64_t state = set[way].state;

        victim = state < oldest ? way : victim;
        oldest = state < oldest ? state : oldest;
    }
    set[victim] = (struct entry){line, cache->now += ENTRY_TICK};
    cache->hints[line & cache->hint_mask] = (uint8_t)victim;
    return oldest & ENTRY_DIRTY ? MISS_WITH_WRITE_BACK : MISS;
}
