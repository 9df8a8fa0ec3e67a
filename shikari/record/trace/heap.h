/* One process's blocks, and the totals of the sites that made them. */
#ifndef SHIKARI_RECORD_TRACE_HEAP_H
#define SHIKARI_RECORD_TRACE_HEAP_H

#include "base/array.h"
#include "base/map.h"

struct amount {
    uint64_t bytes, blocks;
};

/* Blocks of one site are reported together. */
struct site_key {
    uint32_t stack;
    int32_t tid;
    uint32_t size_class;
    uint32_t period;        /* changes with each mark and each start */
    uint64_t address, size; /* under --addresses; otherwise 0 */
};

enum leak_kind {
    LEAK_DIRECT,   /* nothing points to it, or it stands for a cycle that nothing points to */
    LEAK_INDIRECT, /* other leaked blocks point to it */
    LEAK_KIND_COUNT
};

struct heap_site {
    struct site_key key;
    uint64_t time; /* of its first block */
    struct amount live, leaked[LEAK_KIND_COUNT];
    struct amount at_peak; /* holds if `peak_number` is the heap's; otherwise `live` does */
    uint64_t peak_number;
    struct amount fresh; /* allocated since it was last reported */
    uint64_t fresh_time;
    struct amount resizing; /* taken by realloc, and so not in `live` */
    struct amount holding;  /* those two together, as last reported */
    uint64_t sample;        /* the number of its first, if `has_sample` */
    bool has_sample;
    bool has_changed;       /* it is among `changed_sites` */
    uint32_t contents_kept; /* of how many leaked blocks */
};

/* A block's size and site, in one word. Site 0 is for blocks that were made while paused. */
enum {
    HEAP_SITE_BITS = 25,
    HEAP_MAX_SITES = 1 << HEAP_SITE_BITS,
};

static inline uint64_t block_size(uint64_t block)
{
    return block >> HEAP_SITE_BITS;
}

static inline uint32_t block_site(uint64_t block)
{
    return (uint32_t)(block % HEAP_MAX_SITES);
}

/* A zeroed heap is empty. */
struct heap {
    struct hpci_map blocks; /* by address */
    HPCI_ARRAY(struct heap_site) sites;
    struct hpci_map site_by_hash;
    HPCI_ARRAY(uint32_t) fresh_sites, changed_sites;
    uint64_t bytes;          /* of all blocks */
    uint64_t measured_bytes; /* of those with a site */
    uint64_t peak_bytes, peak_number;
};

/* Finds or adds the site. Returns 0 past HEAP_MAX_SITES. */
uint32_t heap_site(struct heap *heap, const struct site_key *key, uint64_t time);

/* A new block. One that was at the same address has been freed unseen. */
void heap_allocate(struct heap *heap, uint64_t address, uint64_t size, uint32_t site,
                   uint64_t time);

/* Starts to fetch the memory that an operation on this address will need. gcc takes a
 * function that only prefetches for one with no effect, and drops the call unless it is inlined. */
static inline __attribute__((always_inline)) void heap_prefetch(const struct heap *heap,
                                                                uint64_t address)
{
    if (heap->blocks.capacity) {
        const size_t mask = heap->blocks.capacity - 1;
        const size_t home = hpci_hash_u64(address);
        __builtin_prefetch(&heap->blocks.slots[home & mask], 1);
        __builtin_prefetch(&heap->blocks.slots[(home + 3) & mask], 1);
    }
}

/* Removes the block at `address`, if there is one, and leaves it in *block. */
bool heap_take(struct heap *heap, uint64_t address, uint64_t *block);
void heap_put_back(struct heap *heap, uint64_t address, uint64_t block);

/* Adds a block that has been taken to its site's `resizing`, with 1, or removes it, with -1. */
void heap_count_resizing(struct heap *heap, uint64_t block, int64_t blocks);

/* What the site held when the measured blocks were at their largest. */
struct amount heap_site_peak(const struct heap *heap, const struct heap_site *site);

void heap_free(struct heap *heap);

#endif
