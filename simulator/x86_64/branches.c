#include "simulator/x86_64/branches.h"

enum {
    SHORT_JUMP = 0xeb,
    FIRST_LOOP_OPCODE = 0xe0
};

/* Nothing may be borrowed. */
static void write_link(struct writer *writer, enum condition condition, uint64_t pc)
{
    struct exit *const exit =
        write_exit(writer, writer->block->is_single ? EXIT_GO_ON : EXIT_LINK, pc);
    const uint8_t *const jump = emit_link(writer->hot, condition, stub_of(writer, exit));

    exit->jump = (uint32_t)(jump - (const uint8_t *)writer->cache);
}

/* One instruction does it, so that a fault finds the stack pointer as it was. */
static void write_push(struct writer *writer, uint64_t value)
{
    if (value <= INT32_MAX) {
        EMIT(writer->hot, 0x68);
        emit_32(writer->hot, (uint32_t)value);
        return;
    }
    uint64_t *const literal = code_cache_allocate(writer->cache, sizeof *literal);
    *literal = value;
    emit_nearby(writer->hot, OP_INDIRECT, DO_PUSH, literal);
}

/* The target is in RAX, which is borrowed. The table leads to the first block with the same low
 * bits, and each block checks whether it is the one. */
static void write_lookup(struct writer *writer)
{
    struct space *const hot = writer->hot;

    borrow(writer, RCX);
    emit_memory(hot, WIDE | OP_STORE, RAX, FIELD(pc));
    if (writer->block->is_single) {
        emit_jump(hot, ALWAYS, writer->cache->missed_target);
        return;
    }
    emit_registers(hot, OP_LOAD_16_BITS, RCX, RAX);
    emit_memory(hot, WIDE | OP_LOAD, RAX, FIELD(targets));
    emit_memory(hot, OP_INDIRECT, DO_JUMP, (struct address){.base = RAX, .index = RCX, .scale = 3});
}

static void write_indirect(struct writer *writer, const struct instruction *instruction)
{
    const ZydisDecodedOperand *const target = &instruction->operands[0];

    give_back_flags(writer);
    give_back(writer, (uint16_t) ~(BIT(RAX) | BIT(RCX)) | instruction->registers);
    if (target->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        borrow(writer, RAX);
        add_mark(writer, instruction->pc);
        emit_registers(writer->hot, WIDE | OP_LOAD, RAX, general_register(target->reg.value));
    } else {
        const bool is_fixed = target == instruction->pc_relative;

        if (is_fixed)
            borrow(writer, RAX);
        struct address address = locate(writer, writer->hot, target, RAX);
        address.segment = target->mem.segment == ZYDIS_REGISTER_FS ? FS : NO_SEGMENT;
        borrow(writer, RAX);
        add_mark(writer, instruction->pc);
        emit_memory(writer->hot, WIDE | OP_LOAD, RAX, address);
    }
    if (instruction->decoded.mnemonic == ZYDIS_MNEMONIC_CALL)
        write_push(writer, next_pc(instruction));
    write_lookup(writer);
}

static void write_return(struct writer *writer, const struct instruction *instruction)
{
    give_back_flags(writer);
    give_back(writer, (uint16_t) ~(BIT(RAX) | BIT(RCX)));
    borrow(writer, RAX);
    add_mark(writer, instruction->pc);
    EMIT(writer->hot, 0x58); /* pop %rax */
    if (instruction->decoded.operand_count_visible)
        emit_memory(writer->hot, WIDE | OP_LEA, RSP,
                    at_register(RSP, (uint16_t)instruction->operands[0].imm.value.u));
    write_lookup(writer);
}

/* LOOP and JRCXZ have only a short form, which here skips a jump over the way to their target. */
static void write_conditional(struct writer *writer, const struct instruction *instruction,
                              uint64_t target)
{
    const uint8_t opcode = instruction->decoded.opcode;

    if (opcode < FIRST_LOOP_OPCODE) {
        write_link(writer, opcode & 0xf, target);
    } else {
        if (instruction->decoded.address_width == 32)
            EMIT(writer->hot, 0x67);
        EMIT(writer->hot, opcode, 2, SHORT_JUMP, 0);
        uint8_t *const taken = writer->hot->at;
        write_link(writer, ALWAYS, target);
        taken[-1] = (uint8_t)(writer->hot->at - taken);
    }
    write_link(writer, ALWAYS, next_pc(instruction));
}

/* A transaction may always abort, and in the simulator it does so at once. */
static void write_direct(struct writer *writer, const struct instruction *instruction)
{
    const uint64_t target = next_pc(instruction) + instruction->operands[0].imm.value.u;

    give_back_all(writer);
    add_mark(writer, instruction->pc);
    if (instruction->decoded.mnemonic == ZYDIS_MNEMONIC_CALL)
        write_push(writer, next_pc(instruction));
    if (instruction->decoded.mnemonic == ZYDIS_MNEMONIC_XBEGIN)
        emit_constant(writer->hot, RAX, 0);
    if (instruction->branch == BRANCH_CONDITIONAL)
        write_conditional(writer, instruction, target);
    else
        write_link(writer, ALWAYS, target);
}

void write_branch(struct writer *writer)
{
    const struct instruction *const instruction = instruction_at_hand(writer);

    if (instruction->branch == BRANCH_RETURN)
        write_return(writer, instruction);
    else if (instruction->branch == BRANCH_INDIRECT)
        write_indirect(writer, instruction);
    else
        write_direct(writer, instruction);
}

void write_fall_through(struct writer *writer)
{
    const struct source_block *const source = writer->source;

    add_mark(writer, source->end);
    give_back_all(writer);
    if (source->exit_kind == EXIT_LINK) {
        write_link(writer, ALWAYS, source->end);
        return;
    }
    struct exit *const exit = write_exit(writer, source->exit_kind, source->end);
    exit->length = (uint8_t)(source->pc + source->length - source->end);
    emit_jump(writer->hot, ALWAYS, stub_of(writer, exit));
}
