#include "shikari/record/preload/frame_rule.h"

#include <dwarf.h>

#include "base/leb128.h"
#include "shikari/record/preload/readable.h"
#include "shikari/record/unwind/program.h"

/* libgcc exports these, but no header declares them. */
struct fde_bases {
    void *text, *data, *function;
};
const uint8_t *_Unwind_Find_FDE(void *address, struct fde_bases *bases);

struct cached_rule rule_cache[1 << RULE_CACHE_BITS];

/* The entries are those that the program's own exceptions rely on, so their bounds are trusted. */
static uint32_t word_at(const uint8_t *at)
{
    uint32_t word;

    memcpy(&word, at, sizeof word);
    return word;
}

static uint64_t take_uleb(const uint8_t **at)
{
    uint64_t value;

    *at += hpci_leb128_get(*at, HPCI_LEB128_MAX_BYTES, &value);
    return value;
}

static void skip_pointer(const uint8_t **at, uint8_t encoding)
{
    static const uint8_t sizes[8] = {8, 0, 2, 4, 8};

    if ((encoding & 7) == DW_EH_PE_uleb128)
        take_uleb(at);
    else
        *at += sizes[encoding & 7];
}

/* Each letter owns some bytes of the data; R's says how addresses are encoded. */
static uint8_t address_encoding(const char *letters, const uint8_t *data)
{
    for (; *letters && *letters != 'R'; letters++) {
        if (*letters != 'P' && *letters != 'L')
            continue;
        const uint8_t encoding = *data++;
        if (*letters == 'P')
            skip_pointer(&data, encoding);
    }
    return *letters ? *data : DW_EH_PE_absptr;
}

static bool read_common_entry(const uint8_t *entry, Dwarf_CIE *common)
{
    common->augmentation = (const char *)entry + 9;
    if (entry[8] > 3 || common->augmentation[0] != 'z')
        return false;
    const uint8_t *at = entry + 9 + strlen(common->augmentation) + 1;
    common->code_alignment_factor = take_uleb(&at);
    at += hpci_leb128_get_signed(at, HPCI_LEB128_MAX_BYTES, &common->data_alignment_factor);
    common->return_address_register = take_uleb(&at);
    common->augmentation_data_size = take_uleb(&at);
    common->augmentation_data = at;
    common->initial_instructions = at + common->augmentation_data_size;
    common->initial_instructions_end = entry + 4 + word_at(entry);
    return true;
}

static bool find_entry(uint64_t address, struct eh_entry *entry)
{
    struct fde_bases bases = {0};
    const uint8_t *const found = _Unwind_Find_FDE((void *)address, &bases);

    if (!found || !read_common_entry(found + 4 - word_at(found + 4), &entry->common))
        return false;
    const uint8_t encoding =
        address_encoding(entry->common.augmentation, entry->common.augmentation_data);
    entry->start = (uint64_t)bases.function;
    entry->rest = found + 8;
    skip_pointer(&entry->rest, encoding);
    skip_pointer(&entry->rest, encoding);
    entry->rest_end = found + 4 + word_at(found);
    return true;
}

#if defined(__x86_64__)
enum {
    LONGEST_CALL = 7
};

/* mov $15, %rax; syscall */
static const uint8_t signal_return[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};

static bool follows_call(const uint8_t *code)
{
    for (int length = 2; length <= LONGEST_CALL; length++)
        if (length == 5 ? code[-5] == 0xe8
                        : code[-length] == 0xff && (code[1 - length] & 070) == 020)
            return true;
    return false;
}

/* What follows the call in the trampoline of Python 3.12: add $8, %rsp; ret */
static bool ends_trampoline(const uint8_t *code)
{
    static const uint8_t end[] = {0x48, 0x83, 0xc4, 0x08, 0xc3};

    return *code == *end && is_readable((uint64_t)code, sizeof end) &&
           memcmp(code, end, sizeof end) == 0;
}
#else
enum {
    LONGEST_CALL = 4
};

/* mov x8, #139; svc #0 */
static const uint8_t signal_return[] = {0x68, 0x11, 0x80, 0xd2, 0x01, 0, 0, 0xd4};

/* bl, or blr with or without authentication */
static bool follows_call(const uint8_t *code)
{
    const uint32_t instruction = word_at(code - LONGEST_CALL);

    return instruction >> 26 == 0x25 || (instruction & 0xfefff000) == 0xd63f0000;
}

/* Python's has a frame record here. */
static bool ends_trampoline(const uint8_t *code)
{
    (void)code;
    return false;
}
#endif

/* Where gcc has aligned the stack further, it gives the frame address by this one expression. */
static struct frame_rule realigned_rule(const struct eh_entry *entry)
{
    static const uint8_t start[] = {DW_CFA_def_cfa_expression, 3, DW_OP_breg0 + UNWIND_FP};
    const uint8_t *const found =
        memmem(entry->rest, (size_t)(entry->rest_end - entry->rest), start, sizeof start);

    if (!found || found + 4 >= entry->rest_end || found[3] >> 6 != 1 || found[4] != DW_OP_deref)
        return (struct frame_rule){.kind = FRAME_UNKNOWN};
    return (struct frame_rule){.kind = FRAME_REALIGNED, .offset = 0x80U - found[3]};
}

struct frame_rule frame_rule_at(uint64_t address)
{
    struct eh_entry entry;
    struct rule rule;

    if (!find_entry(address, &entry))
        return (struct frame_rule){.kind = FRAME_UNKNOWN};
    if (!program_run(&entry, address, &rule))
        return realigned_rule(&entry);
    if (rule.kind == RULE_ROOT)
        return (struct frame_rule){.kind = FRAME_ROOT};
    if ((rule.cfa_register != UNWIND_SP && rule.cfa_register != UNWIND_FP) || rule.cfa_offset < 0 ||
        rule.cfa_offset >= 1 << 29 || rule.saved[TRACKED_RETURN] > 0 || rule.saved[TRACKED_FP] > 0)
        return (struct frame_rule){.kind = FRAME_UNKNOWN};
    return (struct frame_rule){
        .offset = (uint32_t)rule.cfa_offset,
        .kind = rule.cfa_register == UNWIND_SP ? FRAME_FROM_SP : FRAME_FROM_FP,
        .return_slot = rule.saved[TRACKED_RETURN],
        .fp_slot = rule.saved[TRACKED_FP],
    };
}

static struct frame_rule read_rule(uint64_t return_address)
{
    const uint8_t *const code = (const uint8_t *)return_address;
    struct eh_entry entry;

    if (!is_readable(return_address - LONGEST_CALL, LONGEST_CALL + 1))
        return (struct frame_rule){.kind = FRAME_NO_CALL};
    if (*code == *signal_return && is_readable(return_address, sizeof signal_return) &&
        memcmp(code, signal_return, sizeof signal_return) == 0)
        return (struct frame_rule){.kind = FRAME_SIGNAL};
    if (follows_call(code) && ends_trampoline(code))
        return (struct frame_rule){.offset = 16, .kind = FRAME_FROM_SP, .return_slot = -1};
    if (follows_call(code))
        return frame_rule_at(return_address - 1);
    if (find_entry(return_address, &entry) && entry.start == return_address)
        return (struct frame_rule){.kind = FRAME_FIBER_ROOT};
    const struct frame_rule rule = frame_rule_at(return_address - 1);
    return rule.kind == FRAME_UNKNOWN ? (struct frame_rule){.kind = FRAME_NO_CALL} : rule;
}

uint64_t frame_rule_learn(struct cached_rule *entry, uint64_t key, uint64_t return_address)
{
    const struct frame_rule rule = read_rule(return_address);
    const uint64_t bits = (uint64_t)(uint16_t)rule.fp_slot << 48 |
                          (uint64_t)(uint16_t)rule.return_slot << 32 | rule.offset << 3 | rule.kind;

    atomic_store_explicit(&entry->rule, bits, memory_order_relaxed);
    atomic_store_explicit(&entry->check, key ^ bits, memory_order_relaxed);
    return bits;
}
