/* Writes the few forms of instruction that the translator adds. Zydis's encoder could, but it takes
 * longer for one instruction than all else does for a block. */
#ifndef SIMULATOR_X86_64_EMIT_H
#define SIMULATOR_X86_64_EMIT_H

#include "simulator/x86_64/code_cache.h"
#include "simulator/x86_64/thread.h"

/* An opcode is one byte, or 0x0f and one. WIDE gives it 64-bit operands. Where it takes no
 * register, the number that extends it goes in the register's place. */
enum opcode {
    OP_ADD_FROM = 0x03,
    OP_SUBTRACT = 0x29,
    OP_ARITHMETIC_32 = 0x81, /* with an immediate of that many bits */
    OP_ARITHMETIC_8 = 0x83,
    OP_COMPARE_BYTE = 0x80,
    OP_TEST = 0x85,
    OP_STORE = 0x89,
    OP_LOAD = 0x8b,
    OP_LEA = 0x8d,
    OP_SHIFT = 0xc1,
    OP_STORE_IMMEDIATE = 0xc7,
    OP_INDIRECT = 0xff,
    OP_LOAD_16_BITS = 0x0fb7,
    OP_COMPARE_EXCHANGE = 0x0fb1,
    WIDE = 1 << 16,
};

enum opcode_extension {
    DO_ADD = 0,
    DO_AND = 4,
    DO_SUBTRACT = 5,
    DO_COMPARE = 7,
    DO_SHIFT_RIGHT = 5,
    DO_CALL = 2,
    DO_JUMP = 4,
    DO_PUSH = 6,
};

enum condition {
    IF_ZERO = 0x4,
    IF_NOT_ZERO = 0x5,
    IF_ABOVE = 0x7,
    IF_LESS = 0xc,
    ALWAYS = 0x10,
};

enum segment_prefix {
    NO_SEGMENT = 0,
    FS = 0x64,
    GS = 0x65
};

struct address {
    enum reg base, index;
    uint8_t scale;   /* the power of two */
    uint8_t segment; /* enum segment_prefix */
    bool is_32_bit;
    int32_t displacement;
};

static inline struct address at_register(enum reg base, int32_t displacement)
{
    return (struct address){.base = base, .index = NO_REGISTER, .displacement = displacement};
}

/* In the thread's state, in an array of items of 2^scale bytes if there is an index. */
static inline struct address at_thread(size_t offset, enum reg index, uint8_t scale)
{
    return (struct address){NO_REGISTER, index, scale, GS, false, (int32_t)offset};
}

#define FIELD(name) at_thread(offsetof(struct thread, name), NO_REGISTER, 0)

static inline void emit_bytes(struct space *code, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        code->at[i] = ((const uint8_t *)bytes)[i];
    code->at += size;
}

#define EMIT(code, ...)                                                                            \
    emit_bytes(code, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static inline void emit_32(struct space *code, uint32_t value)
{
    __builtin_memcpy(code->at, &value, sizeof value);
    code->at += sizeof value;
}

static inline void emit_64(struct space *code, uint64_t value)
{
    emit_32(code, (uint32_t)value);
    emit_32(code, (uint32_t)(value >> 32));
}

void emit_memory(struct space *code, uint32_t opcode, int reg, struct address address);
void emit_registers(struct space *code, uint32_t opcode, int reg, enum reg other);

/* With an operand that is relative to the instruction pointer, and no immediate. */
void emit_nearby(struct space *code, uint32_t opcode, int reg, const void *operand);

/* Adds, subtracts or compares a 64-bit word in memory. */
void emit_arithmetic(struct space *code, enum opcode_extension action, struct address address,
                     int32_t value);

/* It leaves the flags alone. */
void emit_constant(struct space *code, enum reg reg, uint64_t value);
void emit_push(struct space *code, enum reg reg);

/* Returns where the displacement is. */
uint8_t *emit_jump(struct space *code, enum condition condition, const void *target);
void emit_far_jump(struct space *code, uint64_t target);

/* A jump that can be patched while other threads run it. Returns what patch_link() takes. */
uint8_t *emit_link(struct space *code, enum condition condition, const void *target);
void patch_link(uint8_t *link, const void *target);

#endif
