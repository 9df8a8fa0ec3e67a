#include "shikari/symbols/eh_frame.h"

#include "shikari/store/memory.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum {
    FORMAT_BITS = 0x0f,
    BASE_BITS = 0x70,
    BLOCK_PAIRS = 16,
    PREFETCHED_BYTES = 256,
};

/* .eh_frame_hdr as linkers write it; a pair for each function follows. */
struct index_header {
    uint8_t version, table_encoding, count_encoding, pair_encoding;
    int32_t table_distance;
    uint32_t count;
};

struct index_pair {
    int32_t function, entry; /* both from the header */
};

/* 0 for the formats of varying size, which no linker uses for addresses. */
static size_t encoded_size(const struct eh_table *table, uint8_t encoding)
{
    switch (encoding & FORMAT_BITS & ~DW_EH_PE_signed) {
    case DW_EH_PE_absptr:
        return table->ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
    case DW_EH_PE_udata2:
        return 2;
    case DW_EH_PE_udata4:
        return 4;
    case DW_EH_PE_udata8:
        return 8;
    default:
        return 0;
    }
}

static uint64_t read_number(const uint8_t *bytes, size_t size, bool is_signed)
{
    uint64_t value = is_signed && (bytes[size - 1] & 0x80) ? UINT64_MAX : 0;
    if (size == 4) /* as nearly always; a constant size takes no call */
        memcpy(&value, bytes, 4);
    else
        memcpy(&value, bytes, size);
    return value;
}

/* Each letter of the augmentation after "z" owns some bytes of its data; R's is the encoding. */
static uint8_t address_encoding(const struct eh_table *table, const Dwarf_CIE *common)
{
    if (common->augmentation[0] != 'z')
        return DW_EH_PE_absptr;
    size_t at = 0;
    for (const char *letter = common->augmentation + 1; *letter; letter++) {
        if (!strchr("RLP", *letter))
            continue;
        if (at >= common->augmentation_data_size)
            return DW_EH_PE_omit;
        uint8_t encoding = common->augmentation_data[at++];
        if (*letter == 'R')
            return encoding;
        if (*letter == 'P')
            at += encoded_size(table, encoding);
    }
    return DW_EH_PE_absptr;
}

static const struct eh_common *read_common(struct eh_table *table, uint64_t offset)
{
    for (size_t i = 0; i < HPCI_COUNT_OF(table->recent); i++)
        if (table->recent[i].is_read && table->recent[i].offset == offset)
            return &table->recent[i];
    Dwarf_CFI_Entry found;
    Dwarf_Off next;
    if (dwarf_next_cfi(table->ident, table->data, true, offset, &next, &found) != 0 ||
        !dwarf_cfi_cie_p(&found))
        return NULL;
    table->recent[1] = table->recent[0];
    table->recent[0] =
        (struct eh_common){true, address_encoding(table, &found.cie), offset, found.cie};
    return table->recent;
}

static bool read_entry(struct eh_table *table, const Dwarf_FDE *found, struct eh_entry *entry)
{
    const struct eh_common *common = read_common(table, found->CIE_pointer);
    if (!common)
        return false;
    uint8_t encoding = common->encoding;
    size_t size = encoded_size(table, encoding);
    if (!size || found->end - found->start < (ptrdiff_t)(2 * size) ||
        (encoding & BASE_BITS) > DW_EH_PE_pcrel)
        return false;
    uint64_t start = read_number(found->start, size, encoding & DW_EH_PE_signed);
    if ((encoding & BASE_BITS) == DW_EH_PE_pcrel)
        start += table->address + (uint64_t)(found->start - (const uint8_t *)table->data->d_buf);
    *entry = (struct eh_entry){.start = start,
                               .end = start + read_number(found->start + size, size, false),
                               .common = common->fields,
                               .rest = found->start + 2 * size,
                               .rest_end = found->end};
    return start && entry->end > start;
}

static void open_index(const struct elf_file *file, struct eh_table *table)
{
    GElf_Phdr segment;
    if (!elf_file_segment(file, PT_GNU_EH_FRAME, &segment))
        return;
    struct index_header header;
    if (!elf_file_read(file, segment.p_offset, &header, sizeof header) || header.version != 1 ||
        header.table_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
        return;
    table->index_address = segment.p_vaddr;
    table->address = segment.p_vaddr + 4 + (uint64_t)header.table_distance;
    if (header.count_encoding == DW_EH_PE_udata4 &&
        header.pair_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        table->index = elf_getdata_rawchunk(file->elf, (int64_t)(segment.p_offset + sizeof header),
                                            header.count * sizeof(struct index_pair), ELF_T_BYTE);
}

void eh_table_open(const struct elf_file *file, struct eh_table *table)
{
    *table = (struct eh_table){0};
    if (!file->elf)
        return;
    table->ident = (const unsigned char *)elf_getident(file->elf, NULL);
    open_index(file, table);
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(file, ".eh_frame", &header);
    if (section) {
        table->address = header.sh_addr;
        table->data = elf_rawdata(section, NULL);
    } else if (table->address) {
        /* Without section headers, the table runs to a zero entry somewhere in its segment. */
        table->data = elf_file_data_at(file, table->address, UINT64_MAX, ELF_T_BYTE);
    }
    if (!table->ident || !table->data || !table->data->d_buf)
        *table = (struct eh_table){0};
}

void eh_table_free(struct eh_table *table)
{
    free(table->outline);
    *table = (struct eh_table){0};
}

static struct index_pair pair_at(const struct eh_table *table, size_t at)
{
    struct index_pair pair;
    memcpy(&pair, (const char *)table->index->d_buf + at * sizeof pair, sizeof pair);
    return pair;
}

/* The first pair of the last block that starts at or below `wanted`. */
static size_t find_block(struct eh_table *table, size_t pairs, int64_t wanted)
{
    size_t count = (pairs + BLOCK_PAIRS - 1) / BLOCK_PAIRS;
    if (!table->outline) {
        table->outline = NEW_ARRAY(int32_t, count);
        for (size_t i = 0; i < count; i++)
            table->outline[i] = pair_at(table, i * BLOCK_PAIRS).function;
    }
    size_t low = 0;
    for (size_t half; (half = count / 2); count -= half)
        low += table->outline[low + half] <= wanted ? half : 0;
    return low * BLOCK_PAIRS;
}

bool eh_table_find(struct eh_table *table, uint64_t address, struct eh_entry *entry)
{
    size_t count = table->index ? table->index->d_size / sizeof(struct index_pair) : 0;
    if (!count)
        return false;
    int64_t wanted = (int64_t)(address - table->index_address);
    const size_t first = find_block(table, count, wanted);
    size_t low = first;
    for (size_t at = first + 1; at < first + BLOCK_PAIRS && at < count; at++)
        low += pair_at(table, at).function <= wanted;
    uint64_t offset = table->index_address + (uint64_t)pair_at(table, low).entry - table->address;
    /* The entry's instructions are read next, and run on over a few lines of the cache. */
    for (uint64_t at = offset; at < table->data->d_size && at - offset < PREFETCHED_BYTES; at += 64)
        __builtin_prefetch((const char *)table->data->d_buf + at);
    Dwarf_CFI_Entry found;
    Dwarf_Off next;
    return offset < table->data->d_size &&
           dwarf_next_cfi(table->ident, table->data, true, offset, &next, &found) == 0 &&
           !dwarf_cfi_cie_p(&found) && read_entry(table, &found.fde, entry) &&
           address >= entry->start && address < entry->end;
}

void eh_frame_read_bounds(const struct elf_file *file, struct symbol_table *table)
{
    struct eh_table frames;
    eh_table_open(file, &frames);
    Dwarf_CFI_Entry found;
    struct eh_entry entry;
    /* libdw steps over an entry that it cannot decode, if it can tell where that ends. */
    for (Dwarf_Off at = 0, next = 0; frames.data && at < frames.data->d_size; at = next) {
        int status = dwarf_next_cfi(frames.ident, frames.data, true, at, &next, &found);
        if (status > 0 || next <= at)
            break;
        if (status == 0 && !dwarf_cfi_cie_p(&found) && read_entry(&frames, &found.fde, &entry))
            symbol_table_add(table, (struct symbol){.start = entry.start, .end = entry.end});
    }
    symbol_table_sort(table);
}
