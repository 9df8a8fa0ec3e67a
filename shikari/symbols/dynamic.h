/* The tables that the dynamic loader uses, which a binary keeps even without section headers. */
#ifndef SHIKARI_SYMBOLS_DYNAMIC_H
#define SHIKARI_SYMBOLS_DYNAMIC_H

#include "shikari/symbols/elf_file.h"

/* A table that the binary lacks is NULL. The others live while the file is open. */
struct dynamic_tables {
    Elf_Data *symbols;     /* runs on past the last symbol, because its size is not recorded */
    uint32_t symbol_count; /* up to the last one that is defined */
    Elf_Data *names;
    Elf_Data *relocations[2]; /* of data, and of the PLT */
};

struct dynamic_tables dynamic_tables_of(const struct elf_file *file);

/* NULL if the symbol's name lies outside the table. */
const char *dynamic_name(const struct dynamic_tables *tables, const GElf_Sym *symbol);

#endif
