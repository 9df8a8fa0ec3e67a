#include "shikari/symbols/plt.h"

#include "base/array.h"
#include "shikari/symbols/dynamic.h"

#include <string.h>

enum {
    STUB_BYTES = 24 /* enough to decode any */
};

static const char *const plt_sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};

static bool fills_slot(uint16_t machine, uint64_t type)
{
    if (machine == EM_X86_64)
        return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT ||
               type == R_X86_64_IRELATIVE;
    return machine == EM_AARCH64 && (type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT ||
                                     type == R_AARCH64_IRELATIVE);
}

/* The slot of an indirect function within the binary names only the address of its resolver. */
static const char *slot_name(const struct dynamic_tables *tables, const GElf_Rela *relocation,
                             const struct symbol_table *symbols)
{
    int index = (int)GELF_R_SYM(relocation->r_info);
    GElf_Sym symbol;
    if (index != 0)
        return gelf_getsym(tables->symbols, index, &symbol) ? dynamic_name(tables, &symbol) : NULL;
    const struct symbol *found =
        symbol_table_find_indirect(symbols, (uint64_t)relocation->r_addend);
    if (!found)
        found = symbol_table_find(symbols, (uint64_t)relocation->r_addend);
    return found ? found->name : NULL;
}

static void add_slots(uint16_t machine, const struct dynamic_tables *tables, Elf_Data *relocations,
                      const struct symbol_table *symbols, struct symbol_table *slots)
{
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        if (!fills_slot(machine, GELF_R_TYPE(relocation.r_info)))
            continue;
        struct symbol slot = {.start = relocation.r_offset, .end = relocation.r_offset + 1};
        slot.name = slot_name(tables, &relocation, symbols);
        if (slot.name && *slot.name)
            symbol_table_add(slots, slot);
    }
}

/* A static program has no dynamic segment, but it has relocations for its indirect functions. */
void plt_read_slots(const struct elf_file *file, const struct symbol_table *symbols,
                    struct symbol_table *slots)
{
    const struct dynamic_tables tables = dynamic_tables_of(file);
    GElf_Shdr list;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &list) && list.sh_type == SHT_RELA && (list.sh_flags & SHF_ALLOC))
            add_slots(file->machine, &tables, elf_getdata(section, NULL), symbols, slots);
    for (size_t i = 0; !elf_file_has_sections(file) && i < HPCI_COUNT_OF(tables.relocations); i++)
        add_slots(file->machine, &tables, tables.relocations[i], symbols, slots);
    symbol_table_sort(slots);
}

/* [endbr64] [mov $index, %r11d] [bnd] jmp *slot(%rip). Returns the slot, or 0. */
static uint64_t decode_x86_stub(const uint8_t *code, uint64_t address)
{
    size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
    if (code[at] == 0x41 && code[at + 1] == 0xbb)
        at += 6;
    if (code[at] == 0xf2)
        at++;
    if (code[at] != 0xff || code[at + 1] != 0x25)
        return 0;
    int32_t distance;
    memcpy(&distance, code + at + 2, sizeof distance);
    return address + at + 6 + (uint64_t)distance;
}

/* [bti c] adrp x16, page; ldr x17, [x16, #offset]. Returns the slot, or 0. */
static uint64_t decode_arm64_stub(const uint8_t *code, uint64_t address)
{
    uint32_t words[3];
    memcpy(words, code, sizeof words);
    size_t at = words[0] == 0xd503245f ? 1 : 0;
    uint32_t adrp = words[at];
    uint32_t load = words[at + 1];
    if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
    pages = (pages ^ 0x100000) - 0x100000;
    return ((address + 4 * at) & ~UINT64_C(0xfff)) + (pages << 12) + (load >> 10 & 0xfff) * 8;
}

/* Every linker starts its stubs at multiples of 8 bytes. */
static void read_section(uint16_t machine, const Elf_Data *data, uint64_t address,
                         const struct symbol_table *slots, struct symbol_table *stubs)
{
    struct symbol stub = {.start = address};
    for (size_t at = 0; at < data->d_size; at += 8) {
        uint8_t code[STUB_BYTES] = {0};
        size_t left = data->d_size - at;
        memcpy(code, (const uint8_t *)data->d_buf + at, left < sizeof code ? left : sizeof code);
        uint64_t slot = machine == EM_X86_64 ? decode_x86_stub(code, address + at)
                                             : decode_arm64_stub(code, address + at);
        if (!slot)
            continue;
        stub.end = address + at;
        symbol_table_add(stubs, stub);
        const struct symbol *target = symbol_table_find(slots, slot);
        stub = (struct symbol){.start = address + at, .name = target ? target->name : NULL};
    }
    stub.end = address + data->d_size;
    symbol_table_add(stubs, stub);
}

/* GNU's linkers give each x86 section of stubs one unwind entry. The section begins with a stub, or
 * with the push that leads to the loader. */
static void read_unwind_entry(const struct elf_file *file, const struct symbol *entry,
                              const struct symbol_table *slots, struct symbol_table *stubs)
{
    uint8_t code[STUB_BYTES];
    if (!elf_file_read(file, elf_file_offset_of(file, entry->start), code, sizeof code) ||
        !(decode_x86_stub(code, entry->start) || memcmp(code, "\xff\x35", 2) == 0))
        return;
    const Elf_Data *data =
        elf_file_data_at(file, entry->start, entry->end - entry->start, ELF_T_BYTE);
    if (data)
        read_section(file->machine, data, entry->start, slots, stubs);
}

void plt_read_stubs(const struct elf_file *file, const struct symbol_table *slots,
                    const struct symbol_table *bounds, struct symbol_table *stubs)
{
    if (!elf_file_has_sections(file) && file->machine == EM_X86_64)
        HPCI_EACH(entry, &bounds->symbols)
            read_unwind_entry(file, entry, slots, stubs);
    for (size_t i = 0; i < HPCI_COUNT_OF(plt_sections); i++) {
        GElf_Shdr header;
        Elf_Scn *section = elf_file_section(file, plt_sections[i], &header);
        const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
        if (data && data->d_buf)
            read_section(file->machine, data, header.sh_addr, slots, stubs);
    }
    symbol_table_sort(stubs);
}

void plt_read_bounds(const struct elf_file *file, struct symbol_table *bounds)
{
    for (size_t i = 0; i < HPCI_COUNT_OF(plt_sections); i++) {
        GElf_Shdr header;
        if (elf_file_section(file, plt_sections[i], &header))
            symbol_table_add(bounds, (struct symbol){.start = header.sh_addr,
                                                     .end = header.sh_addr + header.sh_size});
    }
    symbol_table_sort(bounds);
}
