#include "simulator/model/predictor.h"

static bool knows(uint32_t entry, uint32_t outcome)
{
    return ((entry ^ outcome) & PREDICTION_TAG) == 0;
}

static bool is_right(uint32_t entry, uint32_t outcome)
{
    return ((entry ^ outcome) & ~PREDICTION_CONFIDENCE) == 0;
}

/* An entry that is wrong loses confidence, and is replaced when it has none. A new one starts with
 * some, so that a single surprise does not turn it. */
static uint32_t trained(uint32_t entry, uint32_t outcome)
{
    const uint32_t fresh = (outcome & ~PREDICTION_CONFIDENCE) | 1;
    const uint32_t weakened = entry & PREDICTION_CONFIDENCE ? entry - 1 : fresh;

    return is_right(entry, outcome) ? entry + (entry != outcome)
           : knows(entry, outcome)  ? weakened
                                    : fresh;
}

/* A conditional branch that has never been seen is predicted not to be taken. */
bool predictor_learn(struct predictor *predictor, const struct model_block *block, uint64_t path,
                     uint32_t outcome)
{
    uint32_t *const by_short_path = &predictor->by_short_path[path % PREDICTOR_SIZE];

    if (block->branch != BRANCH_CONDITIONAL && block->branch != BRANCH_INDIRECT) {
        *by_short_path = outcome;
        return false;
    }
    const uint32_t signature = block->signature;
    const uint64_t hash = (path & ((UINT64_C(1) << LONG_HISTORY) - 1)) * 0xbf58476d1ce4e5b9U;
    uint32_t *const by_long_path = &predictor->by_long_path[hash >> (64 - PREDICTOR_BITS)];
    uint32_t *const by_block = &predictor->by_block[signature % PREDICTOR_SIZE];
    const uint32_t long_outcome = outcome ^ ((uint32_t)(hash >> 16) & PREDICTION_TAG);
    const bool is_long = knows(*by_long_path, long_outcome);
    const uint32_t entry =
        knows(*by_short_path, outcome) ? *by_short_path
        : knows(*by_block, outcome)
            ? *by_block
            : sure_prediction(signature, block_signature(block->pc + block->length));
    const bool missed =
        is_long ? !is_right(*by_long_path, long_outcome) : !is_right(entry, outcome);

    if (is_long || missed)
        *by_long_path = trained(*by_long_path, long_outcome);
    *by_short_path = trained(*by_short_path, outcome);
    *by_block = trained(*by_block, outcome);
    return missed;
}
