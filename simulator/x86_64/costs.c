#include "simulator/x86_64/costs.h"

#include <string.h>

struct cost {
    const char *prefix; /* of the mnemonic, after any "v"; the first that matches applies */
    uint8_t latency;
    uint8_t unit;
    uint8_t busy;
    uint8_t fp_operations; /* for each element, if the operands are floating-point */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): they are lists of fields. */
#define FLOAT_ADD(operations) 3, UNIT_FLOAT_ADD, TICKS / 2, operations
#define FLOAT_MULTIPLY(operations) 4, UNIT_FLOAT_MULTIPLY, TICKS / 2, operations
#define X87(latency) latency, UNIT_FLOAT_ADD, TICKS, 1
#define DIVIDE(latency, cycles, operations) latency, UNIT_DIVIDE, cycles *TICKS, operations
#define MULTIPLY 3, UNIT_MULTIPLY, TICKS, 0
#define VECTOR(latency) latency, UNIT_VECTOR, TICKS / 2, 0
#define SERIAL(latency) latency, UNIT_SERIAL, 0, 0
/* NOLINTEND(bugprone-macro-parentheses) */

static const struct cost costs[] = {
    {"addp", FLOAT_ADD(1)},
    {"adds", FLOAT_ADD(1)},
    {"subp", FLOAT_ADD(1)},
    {"subs", FLOAT_ADD(1)},
    {"hadd", FLOAT_ADD(1)},
    {"hsub", FLOAT_ADD(1)},
    {"min", FLOAT_ADD(1)},
    {"max", FLOAT_ADD(1)},
    {"mulp", FLOAT_MULTIPLY(1)},
    {"muls", FLOAT_MULTIPLY(1)},
    {"fmadd", FLOAT_MULTIPLY(2)},
    {"fmsub", FLOAT_MULTIPLY(2)},
    {"fnmadd", FLOAT_MULTIPLY(2)},
    {"fnmsub", FLOAT_MULTIPLY(2)},
    {"dpp", FLOAT_MULTIPLY(2)},
    {"rcp", FLOAT_MULTIPLY(1)},
    {"rsqrt", FLOAT_MULTIPLY(1)},
    {"divp", DIVIDE(13, 5, 1)},
    {"divs", DIVIDE(13, 4, 1)},
    {"sqrt", DIVIDE(18, 7, 1)},
    {"fadd", X87(5)},
    {"fiadd", X87(8)},
    {"fsub", X87(5)},
    {"fisub", X87(8)},
    {"fmul", X87(5)},
    {"fimul", X87(8)},
    {"fdiv", DIVIDE(15, 6, 1)},
    {"fidiv", DIVIDE(18, 6, 1)},
    {"fsqrt", DIVIDE(22, 8, 1)},
    {"fsin", SERIAL(80)},
    {"fcos", SERIAL(80)},
    {"fp", SERIAL(80)},
    {"fyl2x", SERIAL(80)},
    {"f2xm1", SERIAL(60)},
    {"cvt", 5, UNIT_FLOAT_ADD, TICKS, 0},
    {"comis", VECTOR(4)},
    {"ucomis", VECTOR(4)},
    {"round", VECTOR(5)},
    {"div", DIVIDE(14, 7, 0)},
    {"idiv", DIVIDE(14, 7, 0)},
    {"mul", MULTIPLY},
    {"imul", MULTIPLY},
    {"crc32", MULTIPLY},
    {"pdep", MULTIPLY},
    {"pextr", VECTOR(4)},
    {"pext", MULTIPLY},
    {"bsf", MULTIPLY},
    {"bsr", MULTIPLY},
    {"shld", MULTIPLY},
    {"shrd", MULTIPLY},
    {"pmul", VECTOR(4)},
    {"pmadd", VECTOR(4)},
    {"pmovmsk", VECTOR(3)},
    {"movmsk", VECTOR(3)},
    {"kmov", VECTOR(3)},
    {"ptest", VECTOR(3)},
    {"perm", VECTOR(3)},
    {"extract", VECTOR(3)},
    {"pcmpistr", VECTOR(10)},
    {"aes", VECTOR(4)},
    {"pclmul", 4, UNIT_VECTOR, TICKS, 0},
    {"sha", 4, UNIT_VECTOR, 2 * TICKS, 0},
    {"gather", DIVIDE(20, 7, 0)},
    {"pgather", DIVIDE(20, 7, 0)},
    {"scatter", DIVIDE(20, 12, 0)},
    {"pscatter", DIVIDE(20, 12, 0)},
    {"rdtsc", SERIAL(35)},
    {"mfence", SERIAL(35)},
    {"lfence", SERIAL(10)},
    {"pause", SERIAL(65)},
    {"xsave", SERIAL(100)},
    {"xrstor", SERIAL(100)},
    {"", 1, UNIT_OTHER, 0, 0},
};

static const struct cost locked = {"", SERIAL(12)}, repeated = {"", SERIAL(20)};

/* Numbers of `struct operation` for what is no general register. */
enum {
    FLAGS_VALUE = REGISTERS + 1,
    X87_VALUE,
    FIRST_MASK,
    FIRST_VECTOR = FIRST_MASK + 8
};

static const struct cost *cost_of(const struct instruction *instruction)
{
    static const struct cost *known[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    const ZydisMnemonic mnemonic = instruction->decoded.mnemonic;

    if (!known[mnemonic]) {
        const char *name = ZydisMnemonicGetString(mnemonic);
        const struct cost *cost = costs;

        name += *name == 'v';
        while (strncmp(name, cost->prefix, strlen(cost->prefix)) != 0)
            cost++;
        known[mnemonic] = cost;
    }
    return known[mnemonic];
}

/* A mnemonic ends in "ps", "sd" and so on: packed or scalar, and half, single or double. */
uint8_t fp_operations(const struct instruction *instruction)
{
    const uint8_t each = cost_of(instruction)->fp_operations;

    if (!each || instruction->decoded.meta.category == ZYDIS_CATEGORY_X87_ALU)
        return each;
    const char *const name = ZydisMnemonicGetString(instruction->decoded.mnemonic);
    const char *const suffix = name + strlen(name) - 2;
    const int bits = instruction->decoded.avx.vector_length ?: 128;
    if (suffix[0] != 'p')
        return each;
    return (uint8_t)(each * bits / (suffix[1] == 'd' ? 64 : suffix[1] == 's' ? 32 : 16));
}

static uint8_t value_of(ZydisRegister reg)
{
    if (general_register(reg) != NO_REGISTER)
        return (uint8_t)(general_register(reg) + 1);
    if (reg >= ZYDIS_REGISTER_XMM0 && reg <= ZYDIS_REGISTER_ZMM31)
        return (uint8_t)(FIRST_VECTOR + (reg - ZYDIS_REGISTER_XMM0) % 32);
    if (reg > ZYDIS_REGISTER_K0 && reg <= ZYDIS_REGISTER_K7)
        return (uint8_t)(FIRST_MASK + (reg - ZYDIS_REGISTER_K0));
    if (reg >= ZYDIS_REGISTER_ST0 && reg <= ZYDIS_REGISTER_ST7)
        return X87_VALUE;
    return reg >= ZYDIS_REGISTER_FLAGS && reg <= ZYDIS_REGISTER_RFLAGS ? FLAGS_VALUE : NO_VALUE;
}

/* Takes the first place that is `empty`. Where there is none, the dependence is left out. */
static void add_value(uint8_t *values, size_t count, uint8_t empty, uint8_t value)
{
    for (size_t i = 0; value != NO_VALUE && i < count; i++) {
        if (values[i] == empty || values[i] == value) {
            values[i] = value;
            return;
        }
    }
}

static void add_source(struct operation *operation, uint8_t value)
{
    add_value(operation->sources, sizeof operation->sources, NO_VALUE, value);
}

static void add_result(struct operation *operation, uint8_t value)
{
    add_value(operation->results, sizeof operation->results, UNUSED_RESULT, value);
}

/* A load is taken to depend on a store only for a variable on the stack or at a fixed address. */
static uint8_t variable_of(const struct instruction *instruction,
                           const ZydisDecodedOperand *operand)
{
    const enum reg base = general_register(operand->mem.base);
    const uint64_t place = operand == instruction->pc_relative
                               ? pc_relative_address(instruction)
                               : (uint64_t)operand->mem.disp.value + 256 * (base == RBP);

    if (operand->mem.index != ZYDIS_REGISTER_NONE ||
        operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN ||
        (operand != instruction->pc_relative && base != RSP && base != RBP))
        return NO_VALUE;
    return (uint8_t)(FIRST_VARIABLE + place / 4 % VARIABLES);
}

static void add_memory(struct operation *operation, const struct instruction *instruction,
                       const ZydisDecodedOperand *operand)
{
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN) {
        add_source(operation, value_of(operand->mem.base));
        add_source(operation, value_of(operand->mem.index));
    } else if (instruction->access_count && operand == instruction->accesses[0].operand) {
        operation->address[0] = value_of(operand->mem.base);
        operation->address[1] = value_of(operand->mem.index);
        if (instruction->accesses[0].reads)
            operation->variable = variable_of(instruction, operand);
        if (instruction->accesses[0].writes)
            add_result(operation, variable_of(instruction, operand));
    }
}

/* Renaming takes care of the stack pointer in a push or a call, and of flags that are only partly
 * written. */
static void add_register(struct operation *operation, const struct instruction *instruction,
                         const ZydisDecodedOperand *operand)
{
    const uint8_t value = value_of(operand->reg.value);

    if (value == RSP + 1 && operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
        return;
    if (value == FLAGS_VALUE
            ? instruction->decoded.cpu_flags->tested != 0
            : operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE))
        add_source(operation, value);
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        add_result(operation, value);
}

/* XOR of a register with itself, and its kin, wait for nothing. */
static bool is_zeroing(const struct instruction *instruction)
{
    const int count = instruction->decoded.operand_count_visible;
    const ZydisDecodedOperand *const last = &instruction->operands[count ? count - 1 : 0];

    return count >= 2 && last->type == ZYDIS_OPERAND_TYPE_REGISTER && last[-1].type == last->type &&
           last[-1].reg.value == last->reg.value &&
           strstr(ZydisMnemonicGetString(instruction->decoded.mnemonic), "xor");
}

static bool only_moves(const struct instruction *instruction)
{
    const ZydisInstructionCategory category = instruction->decoded.meta.category;

    return category == ZYDIS_CATEGORY_DATAXFER || category == ZYDIS_CATEGORY_PUSH ||
           category == ZYDIS_CATEGORY_POP;
}

struct operation describe_operation(const struct instruction *instruction,
                                    const struct instruction *previous)
{
    const struct cost *const cost = instruction->decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK
                                        ? &locked
                                    : is_repeated(instruction) ? &repeated
                                                               : cost_of(instruction);
    struct operation operation = {
        .results = {UNUSED_RESULT, UNUSED_RESULT},
        .latency = cost->latency == 1 && only_moves(instruction) ? 0 : cost->latency,
        .unit = cost->unit,
        .busy = cost->busy,
        .flags = (instruction->counts[HPCI_SIM_LOADS] ? OPERATION_LOADS : 0) |
                 (instruction->counts[HPCI_SIM_STORES] ? OPERATION_STORES : 0)};

    if (instruction->branch == BRANCH_CONDITIONAL && previous && previous->replaces_flags)
        operation.flags |= OPERATION_FUSED;
    for (int i = 0; i < instruction->decoded.operand_count; i++) {
        if (instruction->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER)
            add_register(&operation, instruction, &instruction->operands[i]);
        else if (instruction->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            add_memory(&operation, instruction, &instruction->operands[i]);
    }
    if (is_zeroing(instruction))
        memset(operation.sources, NO_VALUE, sizeof operation.sources);
    return operation;
}
