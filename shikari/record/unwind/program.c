#include "shikari/record/unwind/program.h"

#include "base/leb128.h"

#include <dwarf.h>

enum {
    MAX_REMEMBERED = 4,
    NO_CALLER = INT16_MIN, /* as the slot of the return address */
    OPERAND_BITS = 0x3f,   /* of the three instructions that hold an operand in their first byte */
};

struct program {
    const Dwarf_CIE *common;
    const uint8_t *at, *end;
    uint64_t address; /* that the row has reached */
    struct rule row, initial, remembered[MAX_REMEMBERED];
    size_t remembered_count;
    bool failed;
};

static uint64_t take_fixed(struct program *program, size_t size)
{
    uint64_t value = 0;
    if ((size_t)(program->end - program->at) < size) {
        program->failed = true;
        return 0;
    }
    memcpy(&value, program->at, size);
    program->at += size;
    return value;
}

static inline uint64_t take_uleb(struct program *program)
{
    if (program->at < program->end && *program->at < 0x80)
        return *program->at++;
    uint64_t value;
    size_t used = hpci_leb128_get(program->at, (size_t)(program->end - program->at), &value);
    program->at += used;
    program->failed |= !used;
    return value;
}

/* TRACKED_COUNT for a register that no rule restores. */
static size_t tracked_index(struct program *program, uint64_t number)
{
    static const uint8_t tracked[TRACKED_COUNT] = {TRACKED_REGISTERS};
#pragma GCC unroll 16
    for (size_t index = 0; index < TRACKED_COUNT; index++)
        if (tracked[index] == number)
            return index;
    program->failed |= number == UNWIND_SP;
    return TRACKED_COUNT;
}

static void save(struct program *program, uint64_t number)
{
    int64_t offset =
        (int64_t)(take_uleb(program) * (uint64_t)program->common->data_alignment_factor);
    size_t index = tracked_index(program, number);
    if (index == TRACKED_COUNT)
        return;
    program->row.saved[index] = (int16_t)(offset / WORD);
    program->failed |= !offset || program->row.saved[index] * (int64_t)WORD != offset ||
                       program->row.saved[index] == NO_CALLER;
}

static void undefine(struct program *program, uint64_t number)
{
    size_t index = tracked_index(program, number);
    if (index == TRACKED_RETURN)
        program->row.saved[index] = NO_CALLER;
    else
        program->failed |= index < TRACKED_COUNT;
}

static void restore(struct program *program, uint64_t number)
{
    size_t index = tracked_index(program, number);
    if (index < TRACKED_COUNT)
        program->row.saved[index] = program->initial.saved[index];
}

static void set_cfa_register(struct program *program)
{
    uint64_t number = take_uleb(program);
    program->row.kind = RULE_SIMPLE;
    program->row.cfa_register = (uint8_t)number;
    program->failed |= number >= UNWIND_REGISTERS;
}

static void advance(struct program *program, uint64_t distance)
{
    program->address += distance * program->common->code_alignment_factor;
}

static void keep_state(struct program *program, bool remembers)
{
    if (program->remembered_count == (remembers ? MAX_REMEMBERED : 0))
        program->failed = true;
    else if (remembers)
        program->remembered[program->remembered_count++] = program->row;
    else
        program->row = program->remembered[--program->remembered_count];
}

static void execute_long(struct program *program, uint8_t code)
{
    switch (code) {
    case DW_CFA_nop:
    case DW_CFA_AARCH64_negate_ra_state: /* every return address is stripped of its signature */
        break;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        advance(program, take_fixed(program, (size_t)1 << (code - DW_CFA_advance_loc1)));
        break;
    case DW_CFA_def_cfa:
        set_cfa_register(program);
        program->row.cfa_offset = (int64_t)take_uleb(program);
        break;
    case DW_CFA_def_cfa_register:
        set_cfa_register(program);
        break;
    case DW_CFA_def_cfa_offset:
        program->row.cfa_offset = (int64_t)take_uleb(program);
        break;
    case DW_CFA_offset_extended:
        save(program, take_uleb(program));
        break;
    case DW_CFA_restore_extended:
        restore(program, take_uleb(program));
        break;
    case DW_CFA_undefined:
        undefine(program, take_uleb(program));
        break;
    case DW_CFA_remember_state:
    case DW_CFA_restore_state:
        keep_state(program, code == DW_CFA_remember_state);
        break;
    case DW_CFA_GNU_args_size:
        take_uleb(program);
        break;
    default:
        program->failed = true;
    }
}

static void execute(struct program *program, uint64_t address)
{
    while (program->at < program->end && program->address <= address && !program->failed) {
        uint8_t code = *program->at++;
        if (code >= DW_CFA_restore)
            restore(program, code & OPERAND_BITS);
        else if (code >= DW_CFA_offset)
            save(program, code & OPERAND_BITS);
        else if (code >= DW_CFA_advance_loc)
            advance(program, code & OPERAND_BITS);
        else
            execute_long(program, code);
    }
}

bool program_run(const struct eh_entry *entry, uint64_t address, struct rule *rule)
{
    const Dwarf_CIE *common = &entry->common;
    if (common->return_address_register != RETURN_COLUMN || strchr(common->augmentation, 'S'))
        return false;
    struct program program = {.common = common,
                              .at = common->initial_instructions,
                              .end = common->initial_instructions_end,
                              .address = entry->start};
    execute(&program, address);
    program.initial = program.row;
    program.at = entry->rest;
    program.end = entry->rest_end;
    if (common->augmentation[0] == 'z')
        for (uint64_t left = take_uleb(&program); left && !program.failed; left--)
            take_fixed(&program, 1);
    execute(&program, address);
    bool is_root = program.row.saved[TRACKED_RETURN] == NO_CALLER;
    *rule = is_root ? (struct rule){.kind = RULE_ROOT} : program.row;
    return !program.failed && (is_root || (rule->kind == RULE_SIMPLE &&
                                           (rule->saved[TRACKED_RETURN] || CALL_PUSHES == 0)));
}
