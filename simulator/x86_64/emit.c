#include "simulator/x86_64/emit.h"

enum {
    FETCH_BYTES = 16, /* the processor reads an aligned piece of code this long in one go */
    LINK_BYTES = 5,
    JUMP = 0xe9,
    FIVE_BYTE_NOP = 0x441f0f,
    WITH_SIB = 4,
    NO_BASE = 5
};

static void emit_opcode(struct space *code, uint32_t opcode, int reg, int index, int base)
{
    const int rex = (opcode & WIDE ? 8 : 0) | (reg >= R8) << 2 | (index >= R8) << 1 | (base >= R8);

    if (rex)
        EMIT(code, (uint8_t)(0x40 | rex));
    if (opcode & 0xff00)
        EMIT(code, 0x0f);
    EMIT(code, (uint8_t)opcode);
}

/* ModRM and SIB bytes have the same three fields. */
static void emit_fields(struct space *code, int high, int middle, int low)
{
    EMIT(code, (uint8_t)(high << 6 | (middle & 7) << 3 | (low & 7)));
}

void emit_memory(struct space *code, uint32_t opcode, int reg, struct address address)
{
    const bool has_base = address.base != NO_REGISTER, has_index = address.index != NO_REGISTER;
    const bool is_short = has_base && address.displacement == (int8_t)address.displacement;
    const bool has_sib = !has_base || has_index || (address.base & 7) == WITH_SIB;

    if (address.segment)
        EMIT(code, address.segment);
    if (address.is_32_bit)
        EMIT(code, 0x67);
    emit_opcode(code, opcode, reg, address.index, address.base);
    emit_fields(code, is_short ? 1 : 2 * has_base, reg, has_sib ? WITH_SIB : address.base);
    if (has_sib)
        emit_fields(code, address.scale, has_index ? address.index : WITH_SIB,
                    has_base ? address.base : NO_BASE);
    if (is_short)
        EMIT(code, (uint8_t)address.displacement);
    else
        emit_32(code, (uint32_t)address.displacement);
}

void emit_registers(struct space *code, uint32_t opcode, int reg, enum reg other)
{
    emit_opcode(code, opcode, reg, 0, other);
    emit_fields(code, 3, reg, other);
}

void emit_nearby(struct space *code, uint32_t opcode, int reg, const void *operand)
{
    emit_opcode(code, opcode, reg, 0, 0);
    emit_fields(code, 0, reg, NO_BASE);
    emit_32(code, (uint32_t)((const uint8_t *)operand - (code->at + 4)));
}

void emit_arithmetic(struct space *code, enum opcode_extension action, struct address address,
                     int32_t value)
{
    const bool is_short = value == (int8_t)value;

    emit_memory(code, WIDE | (is_short ? OP_ARITHMETIC_8 : OP_ARITHMETIC_32), action, address);
    if (is_short)
        EMIT(code, (uint8_t)value);
    else
        emit_32(code, (uint32_t)value);
}

void emit_constant(struct space *code, enum reg reg, uint64_t value)
{
    emit_opcode(code, (value >> 32 ? WIDE : 0) | (0xb8 + (reg & 7)), 0, 0, reg);
    emit_32(code, (uint32_t)value);
    if (value >> 32)
        emit_32(code, (uint32_t)(value >> 32));
}

void emit_push(struct space *code, enum reg reg)
{
    emit_opcode(code, 0x50 + (reg & 7), 0, 0, reg);
}

uint8_t *emit_jump(struct space *code, enum condition condition, const void *target)
{
    if (condition == ALWAYS)
        EMIT(code, JUMP);
    else
        EMIT(code, 0x0f, (uint8_t)(0x80 | condition));
    emit_32(code, (uint32_t)((const uint8_t *)target - (code->at + 4)));
    return code->at - 4;
}

uint8_t *emit_link(struct space *code, enum condition condition, const void *target)
{
    const size_t offset = (uintptr_t)(code->at + (condition != ALWAYS)) % FETCH_BYTES;

    if (offset > FETCH_BYTES - LINK_BYTES) {
        for (size_t i = offset; i < FETCH_BYTES - 1; i++)
            EMIT(code, 0x66);
        EMIT(code, 0x90);
    }
    return emit_jump(code, condition, target) - 1;
}

void emit_far_jump(struct space *code, uint64_t target)
{
    emit_nearby(code, OP_INDIRECT, DO_JUMP, code->at + 6);
    emit_64(code, target);
}

/* A jump to the next instruction becomes a NOP. Blocks are mostly
 * laid out in the order in which they first ran, so that saves many taken branches. */
void patch_link(uint8_t *link, const void *target)
{
    const uint64_t distance = (uint32_t)((const uint8_t *)target - (link + LINK_BYTES));
    const bool is_conditional = (*link & 0xf0) == 0x80;
    const uint64_t bytes = is_conditional ? *link | distance << 8
                           : distance     ? JUMP | distance << 8
                                          : FIVE_BYTE_NOP;
    const unsigned int before = (uintptr_t)link % FETCH_BYTES > 8 ? (uintptr_t)link % 8 : 0;
    const uint64_t mask = ((UINT64_C(1) << 8 * LINK_BYTES) - 1) << 8 * before;
    uint64_t word;

    __builtin_memcpy(&word, link - before, sizeof word);
    word = (word & ~mask) | bytes << 8 * before;
    __asm__ volatile("movq %1, (%0)" : : "r"(link - before), "r"(word) : "memory");
}
