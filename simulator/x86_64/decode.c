#include "simulator/x86_64/decode.h"

#include "simulator/process/mappings.h"
#include "simulator/x86_64/costs.h"
#include "simulator/x86_64/rseq.h"

#include <string.h>

/* The auxiliary carry is left out: TEST and its kin clear it, though the manuals say undefined. */
#define STATUS_FLAGS                                                                               \
    (ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF)

static void note_register(struct instruction *instruction, ZydisRegister name)
{
    const enum reg reg = general_register(name);

    if (reg != NO_REGISTER)
        instruction->registers |= (uint16_t)(1 << reg);
}

/* These name an address, and move no data that the program waits for. */
static bool only_hints(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
    case ZYDIS_CATEGORY_PREFETCH:
    case ZYDIS_CATEGORY_PREFETCHWT1:
    case ZYDIS_CATEGORY_CLDEMOTE:
    case ZYDIS_CATEGORY_CLFLUSHOPT:
    case ZYDIS_CATEGORY_CLWB:
        return true;
    default:
        return decoded->mnemonic == ZYDIS_MNEMONIC_CLFLUSH;
    }
}

static void note_memory(struct instruction *instruction, const ZydisDecodedOperand *operand)
{
    const struct memory_operand access = {operand,
                                          operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
                                          operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE};

    note_register(instruction, operand->mem.base);
    note_register(instruction, operand->mem.index);
    if (operand->mem.base == ZYDIS_REGISTER_RIP || operand->mem.base == ZYDIS_REGISTER_EIP)
        instruction->pc_relative = operand;
    if ((operand->mem.type != ZYDIS_MEMOP_TYPE_MEM && operand->mem.type != ZYDIS_MEMOP_TYPE_VSIB) ||
        only_hints(&instruction->decoded) || instruction->access_count == MAX_ACCESSES)
        return;
    instruction->accesses[instruction->access_count++] = access;
    instruction->counts[HPCI_SIM_LOADS] += access.reads;
    instruction->counts[HPCI_SIM_STORES] += access.writes;
}

/* A shift or a repeated comparison leaves the flags alone when its count is 0. */
static void note_flags(struct instruction *instruction)
{
    const ZydisAccessedFlags *const flags = instruction->decoded.cpu_flags;
    const ZydisInstructionCategory category = instruction->decoded.meta.category;
    const ZydisAccessedFlagsMask all = STATUS_FLAGS | ZYDIS_CPUFLAG_AF;
    const ZydisAccessedFlagsMask written = flags->modified | flags->set_0 | flags->set_1;

    instruction->replaces_flags =
        (written & STATUS_FLAGS) == STATUS_FLAGS && !(flags->tested & all) &&
        (written | flags->undefined) & ZYDIS_CPUFLAG_AF && category != ZYDIS_CATEGORY_SHIFT &&
        category != ZYDIS_CATEGORY_STRINGOP;
    instruction->uses_flags =
        !instruction->replaces_flags && ((written | flags->tested | flags->undefined) & all ||
                                         category == ZYDIS_CATEGORY_INTERRUPT);
}

static enum branch_kind branch_kind(const struct instruction *instruction)
{
    const bool is_direct = instruction->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;

    switch (instruction->decoded.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
    case ZYDIS_MNEMONIC_CALL:
    case ZYDIS_MNEMONIC_XBEGIN:
        return is_direct ? BRANCH_DIRECT : BRANCH_INDIRECT;
    case ZYDIS_MNEMONIC_RET:
        return BRANCH_RETURN;
    default:
        return instruction->decoded.meta.category == ZYDIS_CATEGORY_COND_BR &&
                       instruction->decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE
                   ? BRANCH_CONDITIONAL
                   : BRANCH_NONE;
    }
}

static void describe(struct instruction *instruction)
{
    memset(instruction->accesses, 0, sizeof *instruction - offsetof(struct instruction, accesses));
    for (int i = 0; i < instruction->decoded.operand_count; i++) {
        const ZydisDecodedOperand *const operand = &instruction->operands[i];

        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            note_register(instruction, operand->reg.value);
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            note_memory(instruction, operand);
    }
    if (instruction->decoded.mnemonic == ZYDIS_MNEMONIC_XLAT)
        note_register(instruction, ZYDIS_REGISTER_AL);
    note_flags(instruction);
    instruction->branch = branch_kind(instruction);
    instruction->counts[HPCI_SIM_INSTRUCTIONS] = 1;
    instruction->counts[HPCI_SIM_BRANCHES] = instruction->branch != BRANCH_NONE;
    instruction->counts[HPCI_SIM_FP_OPERATIONS] = fp_operations(instruction);
    instruction->counts[HPCI_SIM_FP_INSTRUCTIONS] = instruction->counts[HPCI_SIM_FP_OPERATIONS] > 0;
}

static bool uses_gs(const struct instruction *instruction)
{
    const ZydisDecodedOperand *const first = &instruction->operands[0];

    for (int i = 0; i < instruction->access_count; i++)
        if (instruction->accesses[i].operand->mem.segment == ZYDIS_REGISTER_GS)
            return true;
    return instruction->decoded.operand_count && first->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           first->reg.value == ZYDIS_REGISTER_GS &&
           first->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
}

/* EXIT_LINK for an instruction that can run in the code cache. */
static enum exit_kind exit_for(const struct instruction *instruction)
{
    switch (instruction->decoded.mnemonic) {
    case ZYDIS_MNEMONIC_SYSCALL:
        return EXIT_SYSCALL;
    case ZYDIS_MNEMONIC_CPUID:
        return EXIT_CPUID;
    case ZYDIS_MNEMONIC_POPFQ:
        return EXIT_POPF;
    case ZYDIS_MNEMONIC_RDGSBASE:
    case ZYDIS_MNEMONIC_WRGSBASE:
    case ZYDIS_MNEMONIC_LGS:
        return EXIT_USES_GS;
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
    case ZYDIS_MNEMONIC_SYSENTER:
        return EXIT_UNKNOWN;
    default:
        if (instruction->decoded.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
            return EXIT_UNKNOWN;
        return uses_gs(instruction) ? EXIT_USES_GS : EXIT_LINK;
    }
}

/* Copies code up to the end of a page, so that a page that is not code is never touched. Returns
 * how many bytes the block has by then. */
static size_t read_page(struct source_block *block, size_t have, bool distrusts)
{
    const uint64_t from = block->pc + have;
    const size_t size = smaller(page_of(from) + PAGE_BYTES - from, sizeof block->bytes - have);
    const enum code_kind kind = mappings_code_at(from);
    const bool is_mutable = kind == CODE_MUTABLE || distrusts;

    /* The kernel's legacy page of system calls can be run and not read. */
    if (kind == CODE_NONE || ((is_mutable || (int64_t)from < 0) && !is_readable(from, 1))) {
        block->exit_kind = kind != CODE_NONE && (int64_t)from < 0 ? EXIT_UNKNOWN : EXIT_NOT_CODE;
        return have;
    }
    block->is_mutable |= is_mutable;
    memcpy(block->bytes + have, (const void *)from, size);
    return have + size;
}

static bool decode_next(struct source_block *block, size_t *have, bool distrusts)
{
    static ZydisDecoder decoder;
    struct instruction *const instruction = &block->instructions[block->count];
    const size_t offset = block->end - block->pc;
    ZydisDecoderContext context;
    ZyanStatus status;

    if (decoder.stack_width != ZYDIS_STACK_WIDTH_64)
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    while ((status = ZydisDecoderDecodeInstruction(&decoder, &context, block->bytes + offset,
                                                   *have - offset, &instruction->decoded)) ==
           ZYDIS_STATUS_NO_MORE_DATA) {
        *have = read_page(block, *have, distrusts);
        if (block->exit_kind != EXIT_LINK)
            return false;
    }
    if (!ZYAN_SUCCESS(status) || !ZYAN_SUCCESS(ZydisDecoderDecodeOperands(
                                     &decoder, &context, &instruction->decoded,
                                     instruction->operands, instruction->decoded.operand_count))) {
        block->exit_kind = EXIT_UNKNOWN;
        return false;
    }
    instruction->pc = block->end;
    describe(instruction);
    return true;
}

/* A trap reports the next instruction, and a store may be to the code that comes next. */
static bool ends_block(const struct source_block *block, const struct instruction *instruction)
{
    return instruction->branch != BRANCH_NONE || instruction->sequence ||
           instruction->decoded.meta.category == ZYDIS_CATEGORY_INTERRUPT ||
           instruction->decoded.mnemonic == ZYDIS_MNEMONIC_UD2 ||
           block->counts[HPCI_SIM_FP_OPERATIONS] > UINT8_MAX - MAX_FP_OPERATIONS ||
           (block->is_mutable && instruction->pc_relative && instruction->counts[HPCI_SIM_STORES] &&
            pc_relative_address(instruction) - block->pc < sizeof block->bytes);
}

static void find_live_flags(struct source_block *block)
{
    bool live = true;

    for (int i = block->count; i-- > 0;) {
        struct instruction *const instruction = &block->instructions[i];

        live = instruction->uses_flags || (live && !instruction->replaces_flags);
        instruction->flags_are_live = live;
    }
}

void decode_block(struct source_block *block, uint64_t pc, int max_count, bool distrusts)
{
    size_t have = 0;

    memset(block, 0, offsetof(struct source_block, bytes));
    block->pc = block->end = pc;
    while (block->count < max_count && decode_next(block, &have, distrusts)) {
        struct instruction *const instruction = &block->instructions[block->count];

        block->length = (uint16_t)(next_pc(instruction) - pc);
        if ((block->exit_kind = exit_for(instruction)) != EXIT_LINK)
            break;
        rseq_examine(instruction);
        block->end = next_pc(instruction);
        block->count++;
        for (int count = 0; count < HPCI_SIM_EXACT_COUNTS; count++)
            block->counts[count] += instruction->counts[count];
        if (ends_block(block, instruction))
            break;
    }
    /* What cannot be run now is looked at again when the thread gets there. */
    if (block->count && block->exit_kind >= EXIT_NOT_CODE)
        block->exit_kind = EXIT_LINK;
    find_live_flags(block);
}
