#include "shikari/preload/frame_rule.h"

#include <dwarf.h>
#include <stdbool.h>

/* libgcc exports these, but no header declares them. */
struct fde_bases {
    void *text, *data, *function;
};
const uint8_t *_Unwind_Find_FDE(void *address, struct fde_bases *bases);

struct cached_rule rule_cache[1 << RULE_CACHE_BITS];

enum {
    MAX_REMEMBERED = 4,
    UNCHANGED = 0, /* otherwise a saved register's offset, which is a multiple of 8 */
    UNDEFINED = 1,
    ELSEWHERE = 2,
};

struct row {
    uint64_t base_register;
    int64_t offset;
    int64_t return_at, fp_at;
};

struct machine {
    const uint8_t *at;
    uint64_t address, wanted;
    uint64_t code_factor, return_register;
    int64_t data_factor;
    uint8_t address_encoding;
    struct row row, initial, remembered[MAX_REMEMBERED];
    uint32_t remembered_count;
};

static uint64_t take_fixed(struct machine *machine, size_t size)
{
    uint64_t value = 0;

    memcpy(&value, machine->at, size);
    machine->at += size;
    return value;
}

static uint64_t take_leb(struct machine *machine, bool is_signed)
{
    uint64_t value = 0;
    uint32_t shift = 0;
    uint8_t byte;

    do {
        byte = *machine->at++;
        value |= (uint64_t)(byte & 0x7f) << (shift & 63);
        shift += 7;
    } while (byte & 0x80);
    return is_signed && (byte & 0x40) && shift < 64 ? value | UINT64_MAX << shift : value;
}

static int64_t take_offset(struct machine *machine, bool is_signed)
{
    return (int64_t)take_leb(machine, is_signed) * machine->data_factor;
}

static void skip_block(struct machine *machine)
{
    const uint64_t size = take_leb(machine, false);

    machine->at += size;
}

static void skip_pointer(struct machine *machine, uint8_t encoding)
{
    static const uint8_t sizes[8] = {8, 0, 2, 4, 8};

    if ((encoding & 7) == DW_EH_PE_uleb128)
        take_leb(machine, false);
    else
        machine->at += sizes[encoding & 7];
}

static void set_saved(struct machine *machine, uint64_t number, int64_t place)
{
    if (number == machine->return_register)
        machine->row.return_at = place;
    else if (number == REGISTER_FP)
        machine->row.fp_at = place;
    else if (number == REGISTER_SP)
        machine->row.return_at = ELSEWHERE;
}

static void restore(struct machine *machine, uint64_t number)
{
    set_saved(machine, number,
              number == REGISTER_FP ? machine->initial.fp_at : machine->initial.return_at);
}

/* The instructions that begin with a register's number. */
static bool run_register_instruction(struct machine *machine, uint8_t code)
{
    const uint64_t number = take_leb(machine, false);

    switch (code) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        set_saved(machine, number, take_offset(machine, code == DW_CFA_offset_extended_sf));
        return true;
    case DW_CFA_restore_extended:
        restore(machine, number);
        return true;
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        set_saved(machine, number, code == DW_CFA_undefined ? UNDEFINED : UNCHANGED);
        return true;
    case DW_CFA_register:
        take_leb(machine, false);
        set_saved(machine, number, ELSEWHERE);
        return true;
    case DW_CFA_expression:
        skip_block(machine);
        set_saved(machine, number, ELSEWHERE);
        return true;
    case DW_CFA_def_cfa:
        machine->row.offset = (int64_t)take_leb(machine, false);
        machine->row.base_register = number;
        return true;
    case DW_CFA_def_cfa_register:
        machine->row.base_register = number;
        return true;
    default:
        return false;
    }
}

static bool run_extended_instruction(struct machine *machine, uint8_t code)
{
    switch (code) {
    case DW_CFA_nop:
    case DW_CFA_GNU_window_save: /* on arm64: the return address is signed, or no longer */
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        machine->address +=
            take_fixed(machine, 1U << (code - DW_CFA_advance_loc1)) * machine->code_factor;
        return true;
    case DW_CFA_remember_state:
        if (machine->remembered_count == MAX_REMEMBERED)
            return false;
        machine->remembered[machine->remembered_count++] = machine->row;
        return true;
    case DW_CFA_restore_state:
        if (machine->remembered_count == 0)
            return false;
        machine->row = machine->remembered[--machine->remembered_count];
        return true;
    case DW_CFA_def_cfa_offset:
        machine->row.offset = (int64_t)take_leb(machine, false);
        return true;
    case DW_CFA_GNU_args_size:
        take_leb(machine, false);
        return true;
    default:
        return run_register_instruction(machine, code);
    }
}

/* Runs up to the wanted address. Returns false at an instruction that only libgcc knows. */
static bool run(struct machine *machine, const uint8_t *end)
{
    while (machine->at < end && machine->address <= machine->wanted) {
        const uint8_t code = *machine->at++;
        const uint8_t operand = code & 0x3f;
        if (code - operand == DW_CFA_advance_loc)
            machine->address += operand * machine->code_factor;
        else if (code - operand == DW_CFA_offset)
            set_saved(machine, operand, take_offset(machine, false));
        else if (code - operand == DW_CFA_restore)
            restore(machine, operand);
        else if (!run_extended_instruction(machine, code))
            return false;
    }
    return true;
}

static bool read_augmentation(struct machine *machine, const char *letters)
{
    take_leb(machine, false);
    for (; *letters; letters++) {
        if (*letters == 'R')
            machine->address_encoding = *machine->at++;
        else if (*letters == 'P')
            skip_pointer(machine, *machine->at++);
        else if (*letters == 'L')
            machine->at++;
        else if (*letters != 'B') /* which key signs the return address */
            return false;
    }
    return true;
}

static bool run_common_entry(struct machine *machine, const uint8_t *entry)
{
    machine->at = entry;
    const uint8_t *const end = entry + 4 + take_fixed(machine, 4);
    const char *const augmentation = (const char *)entry + 9;

    if (entry[8] > 3 || augmentation[0] != 'z')
        return false;
    machine->at = (const uint8_t *)augmentation + strlen(augmentation) + 1;
    machine->code_factor = take_leb(machine, false);
    machine->data_factor = (int64_t)take_leb(machine, true);
    machine->return_register = take_leb(machine, false);
    if (!read_augmentation(machine, augmentation + 1) || !run(machine, end))
        return false;
    machine->initial = machine->row;
    return true;
}

static bool run_function_entry(struct machine *machine, const uint8_t *entry)
{
    machine->at = entry;
    const uint8_t *const end = entry + 4 + take_fixed(machine, 4);

    if (!run_common_entry(machine, entry + 4 - take_fixed(machine, 4)))
        return false;
    machine->at = entry + 8;
    skip_pointer(machine, machine->address_encoding);
    skip_pointer(machine, machine->address_encoding);
    skip_block(machine);
    return run(machine, end);
}

static bool fits_slot(int64_t place)
{
    return place % 8 == 0 && place <= 0 && place / 8 >= INT16_MIN;
}

static struct frame_rule rule_of(const struct row *row)
{
    if (row->return_at == UNDEFINED)
        return (struct frame_rule){.kind = FRAME_ROOT};
    if ((row->base_register != REGISTER_SP && row->base_register != REGISTER_FP) ||
        row->offset <= 0 || row->offset >= 1 << 30 || row->return_at == UNCHANGED ||
        !fits_slot(row->return_at) || !fits_slot(row->fp_at))
        return (struct frame_rule){.kind = FRAME_UNUSUAL};
    return (struct frame_rule){
        .offset = (uint32_t)row->offset,
        .kind = row->base_register == REGISTER_SP ? FRAME_FROM_SP : FRAME_FROM_FP,
        .return_slot = (int16_t)(row->return_at / 8),
        .fp_slot = (int16_t)(row->fp_at / 8),
    };
}

static struct frame_rule read_rule(uint64_t return_address)
{
    struct fde_bases bases = {0};
    const uint8_t *const entry = _Unwind_Find_FDE((void *)(return_address - 1), &bases);
    struct machine machine = {.address = (uint64_t)bases.function, .wanted = return_address - 1};

    if (!entry || !run_function_entry(&machine, entry))
        return (struct frame_rule){.kind = FRAME_UNUSUAL};
    return rule_of(&machine.row);
}

uint64_t frame_rule_learn(struct cached_rule *entry, uint64_t key, uint64_t return_address)
{
    const struct frame_rule rule = read_rule(return_address);
    const uint64_t bits = (uint64_t)(uint16_t)rule.fp_slot << 48 |
                          (uint64_t)(uint16_t)rule.return_slot << 32 | rule.offset << 2 | rule.kind;

    atomic_store_explicit(&entry->rule, bits, memory_order_relaxed);
    atomic_store_explicit(&entry->check, key ^ bits, memory_order_relaxed);
    return bits;
}
