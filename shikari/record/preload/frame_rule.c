#include "shikari/record/preload/frame_rule.h"

#include <dwarf.h>

#include "base/leb128.h"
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

static struct frame_rule read_rule(uint64_t address)
{
    struct eh_entry entry;
    struct rule rule;

    if (!find_entry(address, &entry) || !program_run(&entry, address, &rule))
        return (struct frame_rule){.kind = FRAME_UNUSUAL};
    if (rule.kind == RULE_ROOT)
        return (struct frame_rule){.kind = FRAME_ROOT};
    if ((rule.cfa_register != UNWIND_SP && rule.cfa_register != UNWIND_FP) ||
        rule.cfa_offset <= 0 || rule.cfa_offset >= 1 << 30 || rule.saved[TRACKED_RETURN] >= 0 ||
        rule.saved[TRACKED_FP] > 0)
        return (struct frame_rule){.kind = FRAME_UNUSUAL};
    return (struct frame_rule){
        .offset = (uint32_t)rule.cfa_offset,
        .kind = rule.cfa_register == UNWIND_SP ? FRAME_FROM_SP : FRAME_FROM_FP,
        .return_slot = rule.saved[TRACKED_RETURN],
        .fp_slot = rule.saved[TRACKED_FP],
    };
}

uint64_t frame_rule_learn(struct cached_rule *entry, uint64_t key, uint64_t return_address)
{
    const struct frame_rule rule = read_rule(return_address - 1);
    const uint64_t bits = (uint64_t)(uint16_t)rule.fp_slot << 48 |
                          (uint64_t)(uint16_t)rule.return_slot << 32 | rule.offset << 2 | rule.kind;

    atomic_store_explicit(&entry->rule, bits, memory_order_relaxed);
    atomic_store_explicit(&entry->check, key ^ bits, memory_order_relaxed);
    return bits;
}
