/* How a runtime that knows its own frames takes over a walk, for as long as it is in generated
 * code. */
#ifndef SHIKARI_RECORD_UNWIND_RUNTIME_H
#define SHIKARI_RECORD_UNWIND_RUNTIME_H

#include "shikari/record/unwind/rule.h"

struct runtime_walk {
    /* Those of the first generated frame. After STEP_DONE they are those of the native code that
     * called the last, and after STEP_OFF_STACK those of the last. */
    struct registers *registers;
    const struct stack_copy *stack;
    bool was_interrupted; /* the program counter is no return address */
    /* The first frame is there already, and may be replaced. */
    struct code_address *frames;
    size_t depth, capacity;
};

struct unwind_runtime {
    enum step (*follow)(void *self, struct runtime_walk *walk);
    void *self;
};

#endif
