/* The DWARF expressions of unwind tables: PLT stubs, realigned stacks and assembly use them. */
#ifndef SHIKARI_RECORD_UNWIND_EXPRESSION_H
#define SHIKARI_RECORD_UNWIND_EXPRESSION_H

#include "shikari/record/unwind/state.h"

#include <elfutils/libdw.h>

struct expression_input {
    const struct registers *registers;
    const struct stack_copy *stack;
    uint64_t cfa;
    const uint64_t *red_zone_word; /* what a read just below the copy is taken to give, or NULL */
};

enum expression_result {
    EXPRESSION_FAILED,
    EXPRESSION_OFF_STACK, /* it reads memory that is not in the copy */
    EXPRESSION_RED_ZONE,  /* that memory is just below the copy */
    EXPRESSION_ADDRESS,   /* the result is where the value is stored */
    EXPRESSION_VALUE,
};

/* Branches are not supported, so evaluation always ends. */
enum expression_result expression_evaluate(const Dwarf_Op *operations, size_t count,
                                           const struct expression_input *input, uint64_t *result);

#endif
