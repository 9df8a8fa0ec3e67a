#include "shikari/record/unwind/trampoline.h"

#include "shikari/symbols/python.h"

static bool is_in_interpreter(struct code_address where)
{
    return python_kind_of(where.binary) == PYTHON_WITH_TRAMPOLINE;
}

static bool returns_to_interpreter(const struct walk *walk, uint64_t return_address)
{
    const struct code_address call =
        space_locate(walk->unwinder->spaces, walk->space, return_address - 1);
    return is_in_interpreter(call) && arch_ends_call(call);
}

/* On x86-64 a trampoline moves the stack pointer by one word, calls the interpreter and returns.
 * The stack's alignment tells whether it has made that move yet. Later versions save the frame
 * pointer in that word. On arm64 it always has a frame record, which needs no rule. */
void trampoline_recognize(struct walk *walk)
{
    const uint64_t sp = walk->registers.value[UNWIND_SP];
    const uint64_t slot = sp | WORD;
    uint64_t return_address;

    if (ARCH_MACHINE != EM_X86_64 || walk_kind(walk) != BINARY_JIT ||
        (walk->depth > 1 && !is_in_interpreter(walk->frames[walk->depth - 2])) ||
        !stack_read(&walk->stack, slot, &return_address) ||
        !returns_to_interpreter(walk, return_address))
        return;
    const bool has_record = slot != sp && walk->registers.value[UNWIND_FP] == sp;
    walk->rule =
        (struct rule){.kind = RULE_SIMPLE,
                      .cfa_register = UNWIND_SP,
                      .cfa_offset = (int64_t)(slot - sp) + WORD,
                      .saved = {[TRACKED_RETURN] = -1, [TRACKED_FP] = has_record ? -2 : 0}};
}
