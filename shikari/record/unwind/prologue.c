#include "shikari/record/unwind/prologue.h"

#if defined(HAVE_ZYDIS) && defined(__x86_64__)

#include "shikari/symbols/contents.h"

#include <Zydis/Zydis.h>

enum {
    MAX_CODE = 8192,
    MAX_DEPTH = 16384,
    MAX_BINARY = 16 << 20, /* the symbols of a larger one take too long to read between samples */
    UNSEEN = -1,
};

struct trace {
    ZydisDecoder decoder;
    uint8_t code[MAX_CODE];
    size_t size;
    int16_t depth[MAX_CODE]; /* bytes pushed before the instruction at each offset, or UNSEEN */
    uint16_t pending[MAX_CODE];
    size_t pending_count;
    int16_t pushed_at[TRACKED_COUNT]; /* the depth once each register is saved, or 0 */
    int indirect_depth;               /* at a jump through a table, or UNSEEN */
    bool returns, failed;
};

/* A jump out of the function is a tail call. */
static void reach(struct trace *trace, uint64_t offset, int64_t depth)
{
    if (offset >= trace->size)
        return;
    if (depth < 0 || depth > MAX_DEPTH) {
        trace->failed = true;
    } else if (trace->depth[offset] == UNSEEN) {
        trace->depth[offset] = (int16_t)depth;
        trace->pending[trace->pending_count++] = (uint16_t)offset;
    } else {
        trace->failed |= trace->depth[offset] != depth;
    }
}

static void note_push(struct trace *trace, const ZydisDecodedOperand *operand, int64_t depth)
{
    static const ZydisRegister tracked[TRACKED_COUNT] = {
        ZYDIS_REGISTER_RIP, ZYDIS_REGISTER_RBP, ZYDIS_REGISTER_RBX, ZYDIS_REGISTER_R12,
        ZYDIS_REGISTER_R13, ZYDIS_REGISTER_R14, ZYDIS_REGISTER_R15};
    for (size_t i = 0; operand->type == ZYDIS_OPERAND_TYPE_REGISTER && i < TRACKED_COUNT; i++)
        if (operand->reg.value == tracked[i] && !trace->pushed_at[i])
            trace->pushed_at[i] = (int16_t)depth;
}

static bool is_sp(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == ZYDIS_REGISTER_RSP;
}

static int64_t depth_after(struct trace *trace, const ZydisDecodedInstruction *instruction,
                           const ZydisDecodedOperand *operands, int64_t depth)
{
    ZydisMnemonic mnemonic = instruction->mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH) {
        note_push(trace, operands, depth + WORD);
        return depth + WORD;
    }
    if (mnemonic == ZYDIS_MNEMONIC_POP && !is_sp(operands))
        return depth - WORD;
    if (mnemonic == ZYDIS_MNEMONIC_CALL)
        return depth;
    if ((mnemonic == ZYDIS_MNEMONIC_SUB || mnemonic == ZYDIS_MNEMONIC_ADD) && is_sp(operands) &&
        operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return depth + (mnemonic == ZYDIS_MNEMONIC_SUB ? 1 : -1) * operands[1].imm.value.s;
    /* A frame pointer is the better guide: it also leads on beyond the copy. */
    trace->failed |= mnemonic == ZYDIS_MNEMONIC_MOV && is_sp(&operands[1]) &&
                     operands->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                     operands->reg.value == ZYDIS_REGISTER_RBP;
    for (size_t i = 0; i < instruction->operand_count; i++)
        trace->failed |=
            is_sp(&operands[i]) && (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
    return depth;
}

static void follow(struct trace *trace, size_t offset)
{
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&trace->decoder, trace->code + offset,
                                           trace->size - offset, &instruction, operands))) {
        trace->failed = true;
        return;
    }
    ZydisInstructionCategory category = instruction.meta.category;
    if (category == ZYDIS_CATEGORY_RET) {
        trace->returns = true;
        trace->failed |= trace->depth[offset] != 0;
        return;
    }
    int64_t depth = depth_after(trace, &instruction, operands, trace->depth[offset]);
    size_t next = offset + instruction.length;
    bool jumps = category == ZYDIS_CATEGORY_UNCOND_BR;
    if ((jumps || category == ZYDIS_CATEGORY_COND_BR) &&
        operands->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        reach(trace, next + operands->imm.value.u, depth);
    else if (jumps)
        trace->indirect_depth = (int)depth;
    if (!jumps)
        reach(trace, next, depth);
}

static void follow_from(struct trace *trace, size_t offset, int depth)
{
    reach(trace, offset, depth);
    while (trace->pending_count && !trace->failed)
        follow(trace, trace->pending[--trace->pending_count]);
}

/* Code that no branch leads to, padding aside, is reached through the jump table. */
static void follow_table(struct trace *trace)
{
    ZydisDecodedInstruction instruction;
    for (size_t at = 0; trace->indirect_depth != UNSEEN && at < trace->size;
         at += instruction.length) {
        if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&trace->decoder, NULL, trace->code + at,
                                                      trace->size - at, &instruction)))
            return;
        if (trace->depth[at] == UNSEEN && instruction.mnemonic != ZYDIS_MNEMONIC_NOP)
            follow_from(trace, at, trace->indirect_depth);
    }
}

/* A caller's address is the last byte of its call, five or fewer bytes long. */
static int depth_at(const struct trace *trace, size_t offset)
{
    for (size_t back = 0; back < 5 && back <= offset; back++)
        if (trace->depth[offset - back] != UNSEEN)
            return trace->depth[offset - back];
    return UNSEEN;
}

bool prologue_rule(struct code_address where, struct rule *rule)
{
    if (binary_identity(where.binary)->size > MAX_BINARY)
        return false;
    const struct symbol *function = symbol_table_find(binary_symbols(where.binary), where.address);
    if (!function || !(function->rank & RANK_SIZED) || function->end - function->start > MAX_CODE)
        return false;
    struct trace trace = {.size = function->end - function->start, .indirect_depth = UNSEEN};
    if (!binary_read(where.binary, function->start, trace.code, trace.size))
        return false;
    ZydisDecoderInit(&trace.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    memset(trace.depth, UNSEEN, sizeof trace.depth);
    follow_from(&trace, 0, 0);
    follow_table(&trace);
    int depth = depth_at(&trace, where.address - function->start);
    if (trace.failed || !trace.returns || depth == UNSEEN)
        return false;
    *rule = (struct rule){
        .kind = RULE_SIMPLE, .cfa_register = UNWIND_SP, .cfa_offset = depth + WORD, .saved = {-1}};
    for (size_t i = TRACKED_FP; i < TRACKED_COUNT; i++)
        if (trace.pushed_at[i] && trace.pushed_at[i] <= depth)
            rule->saved[i] = (int16_t)(-1 - trace.pushed_at[i] / WORD);
    return true;
}

#else

bool prologue_rule(struct code_address where, struct rule *rule)
{
    (void)where;
    (void)rule;
    return false;
}

#endif
