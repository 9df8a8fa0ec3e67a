#include "shikari/symbols/dynamic.h"

enum {
    MAX_TABLE_BYTES = 32 << 20
};

/* 0 if there is no such entry. */
static uint64_t value_of(Elf_Data *entries, int64_t tag)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++)
        if (entry.d_tag == tag)
            return entry.d_un.d_val;
    return 0;
}

/* glibc's loader adds the load address to these entries in memory, and musl's does not. */
static uint64_t address_of(const struct elf_file *file, Elf_Data *entries, int64_t tag)
{
    uint64_t address = value_of(entries, tag);
    return address >= file->load_address ? address - file->load_address : address;
}

static Elf_Data *table_of(const struct elf_file *file, Elf_Data *entries, int64_t tag,
                          uint64_t size, Elf_Type type)
{
    uint64_t address = address_of(file, entries, tag);
    return address && size ? elf_file_data_at(file, address, size, type) : NULL;
}

/* A table whose size is not recorded ends no later than where another begins. */
static uint64_t room_of(const struct elf_file *file, Elf_Data *entries, int64_t tag)
{
    static const int64_t others[] = {DT_SYMTAB, DT_STRTAB, DT_GNU_HASH,
                                     DT_HASH,   DT_RELA,   DT_JMPREL};
    uint64_t room = MAX_TABLE_BYTES;
    for (size_t i = 0; i < HPCI_COUNT_OF(others); i++) {
        uint64_t distance = address_of(file, entries, others[i]) - address_of(file, entries, tag);
        if (distance && distance < room)
            room = distance;
    }
    return room;
}

/* A header, a Bloom filter, the first symbol of each bucket, and a hash for each symbol, whose
 * lowest bit marks the end of a bucket. The last bucket ends with the last symbol. */
static uint32_t count_by_gnu_hash(const struct elf_file *file, const Elf_Data *table)
{
    const uint32_t *words = table->d_buf;
    const uint64_t size = table->d_size / sizeof *words;
    if (size < 4)
        return 0;
    const uint64_t buckets =
        4 + (uint64_t)words[2] * (gelf_getclass(file->elf) == ELFCLASS32 ? 1 : 2);
    const uint64_t hashes = buckets + words[0];
    const uint32_t first_hashed = words[1];
    uint32_t last = 0;
    for (uint64_t at = buckets; at < hashes && at < size; at++)
        last = words[at] > last ? words[at] : last;
    for (; last >= first_hashed && hashes + (last - first_hashed) < size; last++)
        if (words[hashes + (last - first_hashed)] & 1)
            return last + 1;
    return 0;
}

static uint32_t count_symbols(const struct elf_file *file, Elf_Data *entries)
{
    const Elf_Data *table = table_of(file, entries, DT_HASH, 8, ELF_T_WORD);
    if (table && table->d_size == 8)
        return ((const uint32_t *)table->d_buf)[1];
    table = table_of(file, entries, DT_GNU_HASH, room_of(file, entries, DT_GNU_HASH), ELF_T_WORD);
    return table ? count_by_gnu_hash(file, table) : 0;
}

struct dynamic_tables dynamic_tables_of(const struct elf_file *file)
{
    GElf_Phdr segment;
    if (!elf_file_segment(file, PT_DYNAMIC, &segment))
        return (struct dynamic_tables){0};
    Elf_Data *entries = elf_file_data_at(file, segment.p_vaddr, segment.p_filesz, ELF_T_DYN);
    uint64_t plt_bytes =
        value_of(entries, DT_PLTREL) == DT_RELA ? value_of(entries, DT_PLTRELSZ) : 0;
    return (struct dynamic_tables){
        .symbols = table_of(file, entries, DT_SYMTAB, room_of(file, entries, DT_SYMTAB), ELF_T_SYM),
        .symbol_count = count_symbols(file, entries),
        .names = table_of(file, entries, DT_STRTAB, value_of(entries, DT_STRSZ), ELF_T_BYTE),
        .relocations = {table_of(file, entries, DT_RELA, value_of(entries, DT_RELASZ), ELF_T_RELA),
                        table_of(file, entries, DT_JMPREL, plt_bytes, ELF_T_RELA)},
    };
}

const char *dynamic_name(const struct dynamic_tables *tables, const GElf_Sym *symbol)
{
    return elf_data_text(tables->names, symbol->st_name);
}
