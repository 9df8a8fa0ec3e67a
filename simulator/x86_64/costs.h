/* What an instruction does, by its mnemonic: its floating-point operations, and its timing. */
#ifndef SIMULATOR_X86_64_COSTS_H
#define SIMULATOR_X86_64_COSTS_H

#include "simulator/x86_64/instruction.h"

enum {
    MAX_FP_OPERATIONS = 64 /* a fused multiply-add of 32 halves */
};

/* Arithmetic only, as processors count it: no move, comparison or conversion. A fused multiply-add
 * is two, and a mask is ignored. */
uint8_t fp_operations(const struct instruction *instruction);

/* `previous` is the instruction before it in the block, or NULL. */
struct operation describe_operation(const struct instruction *instruction,
                                    const struct instruction *previous);

#endif
