#include "simulator/model/caches.h"

enum {
    SLOTS_TO_A_LINE = 4,
    SMALLEST_FILTER = 1 << 12,
    LARGEST_FILTER = 1 << 24
};

static size_t line_count(struct hpci_cache_geometry geometry)
{
    return (size_t)geometry.sets * geometry.ways;
}

static uint32_t filter_size(struct hpci_cache_geometry geometry)
{
    uint32_t size = SMALLEST_FILTER;

    while (size < SLOTS_TO_A_LINE * line_count(geometry) && size < LARGEST_FILTER)
        size *= 2;
    return size;
}

size_t cache_bytes(struct hpci_cache_geometry geometry)
{
    return (filter_size(geometry) + line_count(geometry) + geometry.sets) * sizeof(uint32_t);
}

struct cache cache_in(void *memory, struct hpci_cache_geometry geometry, uint32_t *filter)
{
    uint32_t *const lines = (uint32_t *)memory + filter_size(geometry);

    return (struct cache){.filter = filter ?: memory,
                          .lines = lines,
                          .sets = (struct set *)(lines + line_count(geometry)),
                          .filter_mask = (filter ? L1_FILTER_SIZE : filter_size(geometry)) - 1,
                          .set_mask = geometry.sets & (geometry.sets - 1) ? 0 : geometry.sets - 1,
                          .geometry = geometry};
}

/* The line in the slot stays in its set, but loses its mark, and is written back if it is dirty. */
static void unlist(struct cache *cache, uint32_t *slot, uint32_t slot_line)
{
    const uint32_t entry = *slot & ~(uint32_t)(ENTRY_UNMARKED | ENTRY_DIRTY);
    const uint32_t marked = entry | (filter_entry(slot_line) & ENTRY_UNMARKED);

    cache->sets[set_of(cache, (0 - marked) >> LINE_SHIFT)].unlisted++;
    cache->write_backs += *slot & ENTRY_DIRTY;
    *slot = 0;
    if (cache->dirty)
        cache->dirty[slot_line & cache->filter_mask] = 0;
}

bool cache_resolve_conflict(struct cache *cache, uint32_t line)
{
    const uint32_t index = set_of(cache, line);
    const uint32_t *const lines = cache->lines + (size_t)index * cache->geometry.ways;
    uint32_t *const slot = slot_of_line(cache, line);
    bool is_there = false;

    if (*slot)
        unlist(cache, slot, line);
    for (uint32_t way = 0; way < cache->geometry.ways; way++)
        is_there |= lines[way] == line;
    if (is_there)
        cache->sets[index].unlisted--;
    return is_there;
}

bool cache_misses_unlisted(struct cache *cache, uint64_t line)
{
    return cache_bring_in(cache, line);
}
