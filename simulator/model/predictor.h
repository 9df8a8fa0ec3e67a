/* A branch predictor after TAGE. It predicts the next block from the path of blocks so far, which
 * serves conditional and indirect branches alike. Three tagged tables look back 1, 14 and 56
 * blocks, and the longest that knows the path decides. A zeroed one is ready. */
#ifndef SIMULATOR_MODEL_PREDICTOR_H
#define SIMULATOR_MODEL_PREDICTOR_H

#include "simulator/model/block.h"

#include <stdbool.h>

enum {
    PREDICTOR_BITS = 14,
    PREDICTOR_SIZE = 1 << PREDICTOR_BITS,
    LONG_HISTORY = 56,
};

/* An entry has these three fields. */
#define PREDICTION_TAG 0xffff0000U
#define PREDICTION_NEXT 0x0000fffcU
#define PREDICTION_CONFIDENCE 0x00000003U

struct predictor {
    uint64_t path;
    uint32_t by_block[PREDICTOR_SIZE], by_short_path[PREDICTOR_SIZE], by_long_path[PREDICTOR_SIZE];
};

static inline uint32_t block_signature(uint64_t pc)
{
    return (uint32_t)(pc * 0x9e3779b97f4a7c15U >> 32);
}

/* The lowest N bits of a path depend on its last N blocks alone. */
static inline uint64_t extend_path(uint64_t path, uint32_t signature)
{
    return path * 2 + signature;
}

/* The entry that would be sure of what happened. */
static inline uint32_t sure_prediction(uint32_t signature, uint32_t next_signature)
{
    return (signature & PREDICTION_TAG) | next_signature >> 16 | PREDICTION_CONFIDENCE;
}

/* The quick way for most branches. They are then taken to be predicted, and nothing is learnt. */
static inline bool is_surely_predicted(const struct predictor *predictor, uint64_t path,
                                       uint32_t outcome)
{
    return predictor->by_short_path[path % PREDICTOR_SIZE] == outcome;
}

/* Learns the outcome, and returns whether it was mispredicted. Direct jumps, calls and returns
 * never are. */
bool predictor_learn(struct predictor *predictor, const struct model_block *block, uint64_t path,
                     uint32_t outcome);

#endif
