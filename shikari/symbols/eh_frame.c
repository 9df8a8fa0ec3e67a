#include "shikari/symbols/eh_frame.h"

#include "base/map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

enum {
    FORMAT_BITS = 0x0f,
    BASE_BITS = 0x70,
};

struct eh_frame {
    Elf_Data *data;
    uint64_t address;
    const unsigned char *ident;
    struct hpci_map encodings; /* of addresses, by the offset of the common entry */
};

/* 0 for the formats of varying size, which no linker uses for addresses. */
static size_t encoded_size(const struct eh_frame *table, uint8_t encoding)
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
    memcpy(&value, bytes, size);
    return value;
}

/* Each letter of the augmentation after "z" owns some bytes of its data; R's is the encoding. */
static uint8_t address_encoding(const struct eh_frame *table, const Dwarf_CIE *common)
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

static void add_function(const struct eh_frame *table, const Dwarf_FDE *entry,
                         struct symbol_table *bounds)
{
    const uint64_t *found = hpci_map_find(&table->encodings, entry->CIE_pointer);
    uint8_t encoding = found ? (uint8_t)*found : DW_EH_PE_omit;
    size_t size = encoded_size(table, encoding);
    if (!size || (size_t)(entry->end - entry->start) < 2 * size ||
        (encoding & BASE_BITS) > DW_EH_PE_pcrel)
        return;
    uint64_t start = read_number(entry->start, size, encoding & DW_EH_PE_signed);
    if ((encoding & BASE_BITS) == DW_EH_PE_pcrel)
        start += table->address + (uint64_t)(entry->start - (const uint8_t *)table->data->d_buf);
    uint64_t end = start + read_number(entry->start + size, size, false);
    if (start && end > start)
        symbol_table_add(bounds, (struct symbol){.start = start, .end = end});
}

/* With no section headers, the table is found through its index, and runs to a zero entry. */
static Elf_Data *find_by_segment(const struct elf_file *file, uint64_t *address)
{
    GElf_Phdr segment;
    struct {
        uint8_t version, encoding, others[2];
        int32_t distance;
    } index = {0};
    for (int i = 0; !index.version && gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_GNU_EH_FRAME &&
            !elf_file_read(file, segment.p_offset, &index, sizeof index))
            return NULL;
    if (index.encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
        return NULL;
    *address = segment.p_vaddr + 4 + (uint64_t)index.distance;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        uint64_t skipped = *address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && skipped < segment.p_filesz)
            return elf_getdata_rawchunk(file->elf, (int64_t)(segment.p_offset + skipped),
                                        segment.p_filesz - skipped, ELF_T_BYTE);
    }
    return NULL;
}

void eh_frame_read_bounds(const struct elf_file *file, struct symbol_table *table)
{
    if (!file->elf)
        return;
    struct eh_frame frames = {.ident = (const unsigned char *)elf_getident(file->elf, NULL)};
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(file, ".eh_frame", &header);
    frames.address = section ? header.sh_addr : 0;
    frames.data = section ? elf_rawdata(section, NULL) : find_by_segment(file, &frames.address);
    if (!frames.data || !frames.data->d_buf || !frames.ident)
        return;
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0, next = 0;
         dwarf_next_cfi(frames.ident, frames.data, true, at, &next, &entry) == 0; at = next) {
        if (dwarf_cfi_cie_p(&entry))
            hpci_map_put(&frames.encodings, at, address_encoding(&frames, &entry.cie));
        else
            add_function(&frames, &entry.fde, table);
    }
    hpci_map_free(&frames.encodings);
    symbol_table_sort(table);
}
