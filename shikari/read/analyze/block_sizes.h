/* Under `record --preset allocations --addresses`, a sample's data address is the start of its
 * blocks, and they all have one size. */
#ifndef SHIKARI_READ_ANALYZE_BLOCK_SIZES_H
#define SHIKARI_READ_ANALYZE_BLOCK_SIZES_H

#include "shikari/store/recording.h"

/* The pairs of weights that count the bytes and the number of the same blocks. */
struct block_sizes {
    const struct recording *recording;
    struct {
        uint32_t bytes, blocks;
    } pairs[4];
    uint32_t pair_count; /* 0 in a recording of anything else */
};

struct block_sizes block_sizes_of(const struct recording *recording);

/* How many bytes from its data address on a sample covers; at least 1. */
uint64_t block_sizes_get(const struct block_sizes *sizes, uint32_t sample);

#endif
