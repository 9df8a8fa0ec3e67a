#include "shikari/record/unwind/expression.h"

#include <dwarf.h>

enum {
    MAX_OPERANDS = 16,
    RED_ZONE_BYTES = 128, /* x86-64 code may use this much below its stack pointer */
};

struct machine {
    const struct expression_input *input;
    uint64_t operands[MAX_OPERANDS];
    size_t count;
    enum expression_result outcome;
};

static void push(struct machine *machine, uint64_t value)
{
    if (machine->count == MAX_OPERANDS)
        machine->outcome = EXPRESSION_FAILED;
    else
        machine->operands[machine->count++] = value;
}

static uint64_t pop(struct machine *machine)
{
    if (machine->count)
        return machine->operands[--machine->count];
    machine->outcome = EXPRESSION_FAILED;
    return 0;
}

static void push_register(struct machine *machine, uint64_t number, uint64_t offset)
{
    if (register_known(machine->input->registers, number))
        push(machine, machine->input->registers->value[number] + offset);
    else
        machine->outcome = EXPRESSION_FAILED;
}

static void dereference(struct machine *machine)
{
    const struct expression_input *input = machine->input;
    uint64_t address = pop(machine);
    uint64_t word;
    if (stack_read(input->stack, address, &word))
        push(machine, word);
    else if (input->stack->start - address - 1 >= RED_ZONE_BYTES)
        machine->outcome = EXPRESSION_OFF_STACK;
    else if (input->red_zone_word)
        push(machine, *input->red_zone_word);
    else
        machine->outcome = EXPRESSION_RED_ZONE;
}

static bool combine(uint8_t atom, uint64_t left, uint64_t right, uint64_t *result)
{
    switch (atom) {
    case DW_OP_plus:
        *result = left + right;
        return true;
    case DW_OP_minus:
        *result = left - right;
        return true;
    case DW_OP_mul:
        *result = left * right;
        return true;
    case DW_OP_and:
        *result = left & right;
        return true;
    case DW_OP_or:
        *result = left | right;
        return true;
    case DW_OP_shl:
        *result = right < 64 ? left << right : 0;
        return true;
    case DW_OP_shr:
        *result = right < 64 ? left >> right : 0;
        return true;
    case DW_OP_ge:
        *result = (int64_t)left >= (int64_t)right;
        return true;
    case DW_OP_lt:
        *result = (int64_t)left < (int64_t)right;
        return true;
    default:
        return false;
    }
}

static void apply_binary(struct machine *machine, uint8_t atom)
{
    uint64_t right = pop(machine);
    uint64_t left = pop(machine);
    uint64_t result;
    if (combine(atom, left, right, &result))
        push(machine, result);
    else
        machine->outcome = EXPRESSION_FAILED;
}

static void apply(struct machine *machine, const Dwarf_Op *operation)
{
    uint8_t atom = operation->atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
        push(machine, atom - DW_OP_lit0);
    } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
        push(machine, operation->number);
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
        push_register(machine, atom - DW_OP_breg0, operation->number);
    } else if (atom == DW_OP_bregx) {
        push_register(machine, operation->number, operation->number2);
    } else if (atom == DW_OP_regx) {
        machine->outcome = EXPRESSION_VALUE;
        push_register(machine, operation->number, 0);
    } else if (atom == DW_OP_call_frame_cfa) {
        push(machine, machine->input->cfa);
    } else if (atom == DW_OP_plus_uconst) {
        push(machine, pop(machine) + operation->number);
    } else if (atom == DW_OP_deref) {
        dereference(machine);
    } else if (atom == DW_OP_drop) {
        pop(machine);
    } else if (atom == DW_OP_stack_value) {
        machine->outcome = EXPRESSION_VALUE;
    } else {
        apply_binary(machine, atom);
    }
}

enum expression_result expression_evaluate(const Dwarf_Op *operations, size_t count,
                                           const struct expression_input *input, uint64_t *result)
{
    struct machine machine = {.input = input, .outcome = EXPRESSION_ADDRESS};
    for (size_t i = 0; i < count; i++) {
        apply(&machine, &operations[i]);
        if (machine.outcome != EXPRESSION_ADDRESS && machine.outcome != EXPRESSION_VALUE)
            return machine.outcome;
    }
    *result = pop(&machine);
    return machine.outcome;
}
