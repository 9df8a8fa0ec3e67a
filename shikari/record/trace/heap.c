#include "shikari/record/trace/heap.h"

#include <string.h>

#include "cli/exit.h"

uint32_t heap_site(struct heap *heap, const struct site_key *key, uint64_t time)
{
    uint64_t hash = hpci_hash_bytes(key, sizeof *key);

    /* Keys whose hashes collide take the numbers that follow. */
    for (const uint64_t *known; (known = hpci_map_find(&heap->site_by_hash, hash)); hash++)
        if (memcmp(&heap->sites.items[*known].key, key, sizeof *key) == 0)
            return (uint32_t)*known;
    if (heap->sites.count == HEAP_MAX_SITES)
        return 0;
    if (heap->sites.count == 0)
        or_die(HPCI_RESIZE(&heap->sites, 1));
    or_die(hpci_map_put(&heap->site_by_hash, hash, heap->sites.count));
    or_die(HPCI_PUSH(&heap->sites, (struct heap_site){.key = *key, .time = time}));
    return (uint32_t)heap->sites.count - 1;
}

struct amount heap_site_peak(const struct heap *heap, const struct heap_site *site)
{
    return site->peak_number == heap->peak_number ? site->at_peak : site->live;
}

static inline struct heap_site *site_to_change(struct heap *heap, uint64_t block)
{
    struct heap_site *const site = &heap->sites.items[block_site(block)];

    if (!site->has_changed)
        or_die(HPCI_PUSH(&heap->changed_sites, block_site(block)));
    site->has_changed = true;
    return site;
}

void heap_count_resizing(struct heap *heap, uint64_t block, int64_t blocks)
{
    if (!block_site(block))
        return;
    struct heap_site *const site = site_to_change(heap, block);
    site->resizing.bytes += block_size(block) * (uint64_t)blocks;
    site->resizing.blocks += (uint64_t)blocks;
}

/* A new peak only takes a number; each site saves its share when it next changes. */
static void change(struct heap *heap, uint64_t block, int64_t blocks)
{
    const uint64_t bytes = block_size(block) * (uint64_t)blocks;

    heap->bytes += bytes;
    if (!block_site(block))
        return;
    struct heap_site *const site = site_to_change(heap, block);
    site->at_peak = heap_site_peak(heap, site);
    site->peak_number = heap->peak_number;
    site->live.bytes += bytes;
    site->live.blocks += (uint64_t)blocks;
    heap->measured_bytes += bytes;
    if (heap->measured_bytes > heap->peak_bytes) {
        heap->peak_bytes = heap->measured_bytes;
        heap->peak_number++;
    }
}

void heap_put_back(struct heap *heap, uint64_t address, uint64_t block)
{
    uint64_t *const slot = must(hpci_map_slot(&heap->blocks, address));

    if (*slot)
        change(heap, *slot, -1);
    *slot = block;
    change(heap, block, 1);
}

void heap_allocate(struct heap *heap, uint64_t address, uint64_t size, uint32_t site, uint64_t time)
{
    const uint64_t largest = block_size(UINT64_MAX);

    heap_put_back(heap, address, (size < largest ? size : largest) << HEAP_SITE_BITS | site);
    if (!site)
        return;
    struct heap_site *const owner = &heap->sites.items[site];
    if (owner->fresh.blocks++ == 0) {
        owner->fresh_time = time;
        or_die(HPCI_PUSH(&heap->fresh_sites, site));
    }
    owner->fresh.bytes += size;
}

bool heap_take(struct heap *heap, uint64_t address, uint64_t *block)
{
    const uint64_t *const slot = hpci_map_find(&heap->blocks, address);

    if (!slot)
        return false;
    *block = *slot;
    change(heap, *block, -1);
    return hpci_map_remove(&heap->blocks, address);
}

void heap_free(struct heap *heap)
{
    hpci_map_free(&heap->blocks);
    hpci_map_free(&heap->site_by_hash);
    HPCI_ARRAY_FREE(&heap->sites);
    HPCI_ARRAY_FREE(&heap->fresh_sites);
    HPCI_ARRAY_FREE(&heap->changed_sites);
}
