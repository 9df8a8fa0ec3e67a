/* A branch predictor: a hashed perceptron for directions, and tables of targets for indirect
 * branches. Direct jumps, calls and returns are taken to be predicted. A zeroed one is ready. */
#ifndef SIMULATOR_MODEL_PREDICTOR_H
#define SIMULATOR_MODEL_PREDICTOR_H

#include <stdbool.h>
#include <stdint.h>

enum {
    PREDICTOR_BITS = 14,
    PREDICTOR_SIZE = 1 << PREDICTOR_BITS,
    PREDICTOR_TABLES = 3,
    TRAINING_THRESHOLD = 6,
    MAX_WEIGHT = 15,
    TARGET_TABLES = 3,
};

struct predictor {
    uint64_t directions; /* of the last conditional branches, the latest in bit 0 */
    uint64_t path;       /* six bits for each of the last indirect branches' targets */
    int8_t weights[PREDICTOR_TABLES][PREDICTOR_SIZE];
    uint16_t targets[TARGET_TABLES][PREDICTOR_SIZE];
};

/* Uses the latest `bits` bits of a history. */
static inline uint32_t predictor_index(uint64_t pc, uint64_t history, int bits)
{
    return (uint32_t)((((history << (64 - bits) >> (64 - bits)) * 0x9e3779b97f4a7c15U + pc) *
                       0xbf58476d1ce4e5b9U) >>
                      (64 - PREDICTOR_BITS));
}

/* Returns whether the branch was mispredicted. */
static inline bool predict_direction(struct predictor *predictor, uint64_t pc, bool taken)
{
    const uint64_t history = predictor->directions;
    int8_t *const weights[PREDICTOR_TABLES] = {
        &predictor->weights[0][pc % PREDICTOR_SIZE],
        &predictor->weights[1][predictor_index(pc + (predictor->path & 0xfff), history, 10)],
        &predictor->weights[2][predictor_index(pc, history, 36)],
    };
    const int sign = taken ? 1 : -1;
    const int confidence = sign * (2 * (*weights[0] + *weights[1] + *weights[2]) - 1);

    predictor->directions = history << 1 | taken;
    if (confidence > 2 * TRAINING_THRESHOLD)
        return false;
    for (int i = 0; i < PREDICTOR_TABLES; i++)
        if (*weights[i] * sign < MAX_WEIGHT)
            *weights[i] = (int8_t)(*weights[i] + sign);
    return confidence < 0;
}

/* The same for an indirect branch. The longest history that has an entry decides. */
static inline bool predict_target(struct predictor *predictor, uint64_t pc, uint64_t target)
{
    const uint16_t digest = (uint16_t)(target * 0x9e3779b97f4a7c15U >> 48 | 1);
    const uint64_t path = predictor->path;
    const uint64_t recent = pc + ((predictor->directions & 0xfff) << 48);
    uint16_t *const targets[TARGET_TABLES] = {
        &predictor->targets[0][predictor_index(recent, path, 48)],
        &predictor->targets[1][predictor_index(recent, path, 12)],
        &predictor->targets[2][pc % PREDICTOR_SIZE],
    };
    int table = 0;

    while (table < TARGET_TABLES - 1 && !*targets[table])
        table++;
    const bool missed = *targets[table] != digest;
    *targets[table] = digest;
    if (missed && table > 0)
        *targets[table - 1] = digest;
    predictor->path = path << 6 | digest >> 10;
    return missed;
}

#endif
