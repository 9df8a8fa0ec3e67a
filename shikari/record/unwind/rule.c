#include "shikari/record/unwind/rule.h"

#include "shikari/record/unwind/expression.h"
#include "shikari/record/unwind/program.h"
#include "shikari/record/unwind/prologue.h"
#include "shikari/symbols/c_library.h"
#include "shikari/symbols/contents.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
    /* The dynamic loader's entry code has no table before glibc 2.39, and is shorter than this. */
    ENTRY_CODE_BYTES = 96,
};

static const uint8_t tracked[TRACKED_COUNT] = {TRACKED_REGISTERS};

/* libdw's account of where a register is: no operations and a pointer mean "undefined", no
 * operations and no pointer "unchanged". */
struct location {
    Dwarf_Op room[3];
    Dwarf_Op *operations;
    size_t count;
};

static bool locate_register(Dwarf_Frame *frame, int number, struct location *location)
{
    return dwarf_frame_register(frame, number, location->room, &location->operations,
                                &location->count) == 0;
}

static bool simplify_slot(const struct location *location, int16_t *slot)
{
    const Dwarf_Op *operations = location->operations;
    if (location->count == 0)
        return true;
    if (location->count != 2 || operations[0].atom != DW_OP_call_frame_cfa ||
        operations[1].atom != DW_OP_plus_uconst)
        return false;
    int64_t offset = (int64_t)operations[1].number;
    *slot = (int16_t)(offset / WORD);
    return *slot * (int64_t)WORD == offset;
}

static enum rule_kind simplify(Dwarf_Frame *frame, struct rule *rule)
{
    for (size_t i = 0; i < TRACKED_COUNT; i++) {
        struct location location;
        if (!locate_register(frame, tracked[i], &location))
            return RULE_NONE;
        if (i == TRACKED_RETURN && location.count == 0 && location.operations)
            return RULE_ROOT;
        if (!simplify_slot(&location, &rule->saved[i]))
            return RULE_GENERAL;
    }
    Dwarf_Op *cfa;
    size_t count;
    if (dwarf_frame_cfa(frame, &cfa, &count) != 0 || count == 0)
        return RULE_NONE;
    if (count != 1 || cfa->atom != DW_OP_bregx || cfa->number >= UNWIND_REGISTERS)
        return RULE_GENERAL;
    rule->cfa_register = (uint8_t)cfa->number;
    rule->cfa_offset = (int64_t)cfa->number2;
    return RULE_SIMPLE;
}

/* The stack is as the call left it. */
static struct rule frameless_rule(void)
{
    return (struct rule){.kind = RULE_SIMPLE,
                         .cfa_register = UNWIND_SP,
                         .cfa_offset = CALL_PUSHES,
                         .saved = {-CALL_PUSHES / WORD}};
}

static struct rule rule_without_table(struct code_address where)
{
    uint64_t entry = binary_entry(where.binary);
    if (arch_is_signal_return(where))
        return (struct rule){.kind = RULE_SIGNAL};
    if (entry && where.address - entry < ENTRY_CODE_BYTES && binary_has_frames(where.binary))
        return (struct rule){.kind = RULE_ROOT};
    /* Some linkers describe no PLT. */
    if (binary_is_stub(where.binary, where.address))
        return frameless_rule();
    struct rule rule;
    return prologue_rule(where, &rule) ? rule : (struct rule){.kind = RULE_NONE};
}

/* On x86-64, glibc ends the table of clone() just before its system call. Every program that starts
 * a thread is sampled there, and should not have to read the library's symbols for that. */
static bool follows_clone(struct code_address where)
{
    uint8_t code[2];
    struct eh_entry entry;
    return ARCH_MACHINE == EM_X86_64 && binary_eh_entry(where.binary, where.address - 3, &entry) &&
           entry.end == where.address - 2 &&
           binary_read(where.binary, entry.end, code, sizeof code) &&
           memcmp(code, "\x0f\x05", sizeof code) == 0 &&
           is_c_library(binary_identity(where.binary)->path);
}

/* On arm64, Go keeps the link register at the bottom of a frame. */
static struct rule rule_of_go(struct code_address where, const struct go_frame *frame)
{
    if (frame->is_bottom)
        return (struct rule){.kind = RULE_ROOT};
    if (frame->size == 0 && arch_is_signal_return(where))
        return (struct rule){.kind = RULE_SIGNAL};
    int64_t slot = CALL_PUSHES > 0 ? -1 : -(int64_t)(frame->size / WORD);
    return (struct rule){.kind = slot < INT16_MIN ? RULE_NONE : RULE_SIMPLE,
                         .cfa_register = UNWIND_SP,
                         .cfa_offset = (int64_t)frame->size + CALL_PUSHES,
                         .saved = {(int16_t)slot}};
}

/* makecontext() and its like start a fiber with the address of their own clean-up code in place of
 * a return address. The byte before it lies outside any table, or ends another function. */
static bool is_planted(struct code_address where)
{
    uint8_t byte;
    return binary_read(where.binary, where.address, &byte, 1) && !arch_ends_call(where) &&
           !arch_is_signal_return(where);
}

struct rule rule_make(struct code_address where, bool is_caller)
{
    const struct binary_identity *identity = binary_identity(where.binary);
    if (identity->machine != ARCH_MACHINE ||
        (identity->kind != BINARY_FILE && identity->kind != BINARY_VDSO))
        return (struct rule){.kind = RULE_NONE};
    const struct go_table *go = binary_go_table(where.binary);
    struct go_frame frame;
    if (go && go_table_frame(go, where.address, &frame))
        return rule_of_go(where, &frame);
    struct eh_entry entry;
    struct rule rule;
    bool has_entry = binary_eh_entry(where.binary, where.address, &entry);
    if (is_caller && (!has_entry || where.address + 1 == entry.end) && is_planted(where))
        return (struct rule){.kind = RULE_PLANTED};
    if (!has_entry && follows_clone(where))
        return frameless_rule();
    return has_entry && program_run(&entry, where.address, &rule) ? rule : rule_from_libdw(where);
}

struct rule rule_from_libdw(struct code_address where)
{
    Dwarf_Frame *frame = binary_frame(where.binary, where.address);
    if (!frame)
        return rule_without_table(where);

    struct rule rule = {0};
    bool is_signal = false;
    int column = dwarf_frame_info(frame, NULL, NULL, &is_signal);
    if (column < 0 || column >= UNWIND_REGISTERS)
        rule.kind = RULE_NONE;
    else if (is_signal && arch_is_signal_return(where))
        rule.kind = RULE_SIGNAL;
    else if (is_signal || column != RETURN_COLUMN)
        rule.kind = RULE_GENERAL;
    else
        rule.kind = (uint8_t)simplify(frame, &rule);
    if (rule.kind == RULE_GENERAL)
        rule.frame = frame;
    else
        free(frame);
    return rule;
}

void rule_release(struct rule *rule)
{
    if (rule->kind == RULE_GENERAL)
        free(rule->frame);
}

bool rule_leaves_signal(const struct rule *rule)
{
    bool is_signal = rule->kind == RULE_SIGNAL;
    if (rule->kind == RULE_GENERAL)
        dwarf_frame_info(rule->frame, NULL, NULL, &is_signal);
    return is_signal;
}

bool rule_has_frame_pointer(const struct rule *rule)
{
    if (rule->kind != RULE_SIMPLE)
        return rule->kind == RULE_NONE;
    bool has_record =
        rule->saved[TRACKED_FP] && rule->saved[TRACKED_FP] + 1 == rule->saved[TRACKED_RETURN];
    /* arm64 compilers keep the frame pointer, but go on describing the frame by sp. */
    return has_record && (rule->cfa_register == UNWIND_FP || CALL_PUSHES == 0);
}

static void enter_caller(struct registers *registers, uint64_t return_address, uint64_t sp)
{
    registers->known &= PRESERVED_REGISTERS;
    register_set(registers, UNWIND_PC, return_address & RETURN_ADDRESS_MASK);
    register_set(registers, UNWIND_SP, sp);
}

/* Assembly code may keep its frame's address in a scratch register that its callees leave alone. */
static bool is_scratch(unsigned number)
{
    return !(REGISTER_BIT(number) & (PRESERVED_REGISTERS | REGISTER_BIT(UNWIND_SP)));
}

static bool simple_cfa(const struct rule *rule, const struct registers *registers, uint64_t *cfa)
{
    if (register_known(registers, rule->cfa_register) || is_scratch(rule->cfa_register)) {
        *cfa = registers->value[rule->cfa_register] + (uint64_t)rule->cfa_offset;
        return true;
    }
    /* Above an arm64 frame that had no table, sp is not known; the frame record's place is. */
    *cfa = registers->value[UNWIND_FP] - (uint64_t)(rule->saved[TRACKED_FP] * WORD);
    return register_known(registers, UNWIND_FP) && rule_has_frame_pointer(rule);
}

/* Tables do not say that an epilogue has popped a register: its slot is then below sp, and the
 * register holds the caller's value already. */
static inline void restore(struct registers *registers, const struct stack_copy *stack,
                           unsigned number, uint64_t slot)
{
    uint64_t value;
    if (stack_read(stack, slot, &value))
        register_set(registers, number, value);
    else if (slot >= stack->start)
        registers->known &= ~REGISTER_BIT(number);
}

static enum step follow_simple(const struct rule *rule, struct registers *registers,
                               const struct stack_copy *stack)
{
    uint64_t cfa;
    if (!simple_cfa(rule, registers, &cfa) || cfa < registers->value[UNWIND_SP] + CALL_PUSHES)
        return STEP_FAILED;
    uint64_t return_address = registers->value[RETURN_COLUMN];
    if (rule->saved[TRACKED_RETURN]) {
        if (!stack_read(stack, cfa + (uint64_t)(rule->saved[TRACKED_RETURN] * WORD),
                        &return_address))
            return STEP_OFF_STACK;
    } else if (CALL_PUSHES > 0 || !register_known(registers, RETURN_COLUMN)) {
        return STEP_FAILED;
    }
    /* Unrolled, each register's number is a constant; a local copy is not loaded again each time.
     */
    const struct stack_copy copy = *stack;
#pragma GCC unroll 16
    for (size_t i = TRACKED_FP; i < TRACKED_COUNT; i++)
        if (rule->saved[i])
            restore(registers, &copy, tracked[i], cfa + (uint64_t)(rule->saved[i] * WORD));
    enter_caller(registers, return_address, cfa);
    return STEP_DONE;
}

static enum step recover(Dwarf_Frame *frame, unsigned number, const struct expression_input *input,
                         struct registers *caller)
{
    struct location location;
    if (!locate_register(frame, (int)number, &location))
        return STEP_FAILED;
    if (location.count == 0)
        return register_known(caller, number) ? STEP_DONE : STEP_FAILED;
    uint64_t value;
    switch (expression_evaluate(location.operations, location.count, input, &value)) {
    case EXPRESSION_ADDRESS:
        restore(caller, input->stack, number, value);
        return register_known(caller, number) ? STEP_DONE : STEP_OFF_STACK;
    case EXPRESSION_VALUE:
        register_set(caller, number, value);
        return STEP_DONE;
    default:
        caller->known &= ~REGISTER_BIT(number);
        return STEP_FAILED;
    }
}

static enum step follow_general(Dwarf_Frame *frame, struct registers *registers,
                                const struct stack_copy *stack, const uint64_t *red_zone_word)
{
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_frame_cfa(frame, &operations, &count) != 0)
        return STEP_FAILED;
    struct expression_input input = {
        .registers = registers, .stack = stack, .red_zone_word = red_zone_word};
    enum expression_result result = expression_evaluate(operations, count, &input, &input.cfa);
    if (result == EXPRESSION_RED_ZONE)
        return STEP_RED_ZONE;
    if (result == EXPRESSION_FAILED || result == EXPRESSION_OFF_STACK)
        return result == EXPRESSION_FAILED ? STEP_FAILED : STEP_OFF_STACK;

    struct registers caller = *registers;
    caller.known &= ~REGISTER_BIT(UNWIND_PC);
    unsigned column = (unsigned)dwarf_frame_info(frame, NULL, NULL, NULL);
    enum step step = recover(frame, column, &input, &caller);
    if (step != STEP_DONE)
        return step;
    uint64_t return_address = caller.value[column];
    for (size_t i = TRACKED_FP; i < TRACKED_COUNT; i++)
        recover(frame, tracked[i], &input, &caller);
    /* longjmp and its kin say where sp will be; for all others the CFA is the caller's sp. */
    caller.value[UNWIND_SP] = input.cfa;
    recover(frame, UNWIND_SP, &input, &caller);
    enter_caller(&caller, return_address, caller.value[UNWIND_SP]);
    *registers = caller;
    return STEP_DONE;
}

static enum step follow_frame_pointer(struct registers *registers, const struct stack_copy *stack)
{
    uint64_t record = registers->value[UNWIND_FP];
    if (!register_known(registers, UNWIND_FP) || record % WORD ||
        record < registers->value[UNWIND_SP])
        return STEP_FAILED;
    uint64_t caller_fp;
    uint64_t return_address;
    if (!stack_read(stack, record, &caller_fp) ||
        !stack_read(stack, record + WORD, &return_address))
        return STEP_OFF_STACK;
    enter_caller(registers, return_address, record + 2 * (uint64_t)WORD);
    /* An arm64 frame record may lie anywhere in its frame, so that sp is only a lower bound. */
    registers->known = REGISTER_BIT(UNWIND_PC) | (CALL_PUSHES > 0 ? REGISTER_BIT(UNWIND_SP) : 0);
    register_set(registers, UNWIND_FP, caller_fp);
    return STEP_DONE;
}

static enum step follow_signal(struct registers *registers, const struct stack_copy *stack)
{
    if (!register_known(registers, UNWIND_SP))
        return STEP_FAILED;
    return arch_leave_signal_frame(registers, stack) ? STEP_DONE : STEP_OFF_STACK;
}

enum step rule_follow_supposing(const struct rule *rule, struct registers *registers,
                                const struct stack_copy *stack, uint64_t word)
{
    return follow_general(rule->frame, registers, stack, &word);
}

enum step rule_follow(const struct rule *rule, struct registers *registers,
                      const struct stack_copy *stack)
{
    switch (rule->kind) {
    case RULE_SIMPLE:
        return follow_simple(rule, registers, stack);
    case RULE_GENERAL:
        return follow_general(rule->frame, registers, stack, NULL);
    case RULE_SIGNAL:
        return follow_signal(registers, stack);
    case RULE_ROOT:
    case RULE_PLANTED:
        return STEP_AT_ROOT;
    default:
        return follow_frame_pointer(registers, stack);
    }
}
