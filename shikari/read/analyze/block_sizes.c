#include "shikari/read/analyze/block_sizes.h"

#include "shikari/store/heap_names.h"

#include <sys/param.h>

struct block_sizes block_sizes_of(const struct recording *recording)
{
    static const char *const names[][2] = {{WEIGHT_BYTES, WEIGHT_ALLOCATIONS},
                                           {WEIGHT_PEAK_BYTES, WEIGHT_PEAK_BLOCKS},
                                           {WEIGHT_LIVE_BYTES, WEIGHT_LIVE_BLOCKS},
                                           {WEIGHT_LEAKED_BYTES, WEIGHT_LEAKED_BLOCKS}};
    struct block_sizes sizes = {.recording = recording};

    for (size_t i = 0; i < HPCI_COUNT_OF(names); i++) {
        uint32_t bytes = recording_find_weight(recording, names[i][0]);
        uint32_t blocks = recording_find_weight(recording, names[i][1]);
        sizes.pairs[sizes.pair_count].bytes = bytes;
        sizes.pairs[sizes.pair_count].blocks = blocks;
        sizes.pair_count += MAX(bytes, blocks) < recording->weight_count;
    }
    return sizes;
}

uint64_t block_sizes_get(const struct block_sizes *sizes, uint32_t sample)
{
    for (uint32_t i = 0; i < sizes->pair_count; i++) {
        uint64_t bytes = recording_weight(sizes->recording, sample, sizes->pairs[i].bytes);
        uint64_t blocks = recording_weight(sizes->recording, sample, sizes->pairs[i].blocks);
        if (blocks)
            return MAX(bytes / blocks, 1);
    }
    return 1;
}
