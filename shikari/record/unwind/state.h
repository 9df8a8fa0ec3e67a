/* One frame's registers, and the stack memory that is known. */
#ifndef SHIKARI_RECORD_UNWIND_STATE_H
#define SHIKARI_RECORD_UNWIND_STATE_H

#include "shikari/record/unwind/unwind.h"

#include <string.h>

#define REGISTER_BIT(number) (UINT64_C(1) << (number))

struct registers {
    uint64_t value[UNWIND_REGISTERS];
    uint64_t known; /* a REGISTER_BIT for each value that holds in this frame */
};

struct stack_copy {
    const uint8_t *bytes;
    uint64_t start; /* the address of the first byte */
    uint64_t size;
};

static inline bool register_known(const struct registers *registers, uint64_t number)
{
    return number < UNWIND_REGISTERS && (registers->known & REGISTER_BIT(number));
}

static inline void register_set(struct registers *registers, unsigned number, uint64_t value)
{
    registers->value[number] = value;
    registers->known |= REGISTER_BIT(number);
}

static inline bool stack_read(const struct stack_copy *stack, uint64_t address, uint64_t *word)
{
    uint64_t offset = address - stack->start;
    if (offset >= stack->size || stack->size - offset < sizeof *word)
        return false;
    memcpy(word, stack->bytes + offset, sizeof *word);
    return true;
}

#endif
