/* The program's instructions and basic blocks, with what the translator must know of each. */
#ifndef SIMULATOR_X86_64_INSTRUCTION_H
#define SIMULATOR_X86_64_INSTRUCTION_H

#include "simulator/x86_64/emit.h"

#include <Zydis/Zydis.h>

enum {
    MAX_INSTRUCTIONS = 48,
    MAX_ACCESSES = 2
};

/* One memory operand that is read or written. */
struct memory_operand {
    const ZydisDecodedOperand *operand;
    bool reads, writes;
};

struct instruction {
    uint64_t pc;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    struct memory_operand accesses[MAX_ACCESSES];
    int access_count;
    const ZydisDecodedOperand *pc_relative; /* a memory operand, or NULL */
    uint16_t registers;                     /* a bit for each that it reads or writes */
    bool uses_flags;                        /* it reads the status flags, or writes only some */
    bool replaces_flags;                    /* it writes them all, and reads none */
    bool flags_are_live;                    /* just before it */
    enum branch_kind branch;
    uint8_t counts[HPCI_SIM_EXACT_COUNTS];
    const struct sequence *sequence; /* the restartable sequence that its access belongs to */
    bool names_sequence;             /* it tells the kernel of one */
};

struct source_block {
    uint64_t pc, end; /* of the instructions that are listed */
    uint16_t length;  /* of all the bytes that were looked at */
    bool is_mutable;
    /* What follows the last instruction, unless that is a branch. */
    enum exit_kind exit_kind;
    int count;
    uint8_t counts[HPCI_SIM_EXACT_COUNTS];
    uint8_t bytes[(MAX_INSTRUCTIONS + 1) * ZYDIS_MAX_INSTRUCTION_LENGTH];
    struct instruction instructions[MAX_INSTRUCTIONS];
};

/* NO_REGISTER if it is no part of a general register. */
static inline enum reg general_register(ZydisRegister reg)
{
    if (reg >= ZYDIS_REGISTER_AX && reg <= ZYDIS_REGISTER_R15)
        return (enum reg)((reg - ZYDIS_REGISTER_AX) % REGISTERS);
    if (reg >= ZYDIS_REGISTER_AL && reg <= ZYDIS_REGISTER_BL)
        return (enum reg)(reg - ZYDIS_REGISTER_AL);
    /* AH to BH, and then SPL onwards. */
    if (reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_R15B)
        return (enum reg)(reg - ZYDIS_REGISTER_AH);
    return NO_REGISTER;
}

static inline uint64_t next_pc(const struct instruction *instruction)
{
    return instruction->pc + instruction->decoded.length;
}

static inline bool is_repeated(const struct instruction *instruction)
{
    return instruction->decoded.meta.category == ZYDIS_CATEGORY_STRINGOP &&
           instruction->decoded.attributes &
               (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
}

/* The address of its operand that is relative to the instruction pointer. */
static inline uint64_t pc_relative_address(const struct instruction *instruction)
{
    const uint64_t address =
        next_pc(instruction) + (uint64_t)instruction->pc_relative->mem.disp.value;

    return instruction->decoded.address_width == 32 ? (uint32_t)address : address;
}

#endif
