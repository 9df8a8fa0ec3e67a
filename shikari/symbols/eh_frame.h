/* The entries of the unwind table, which even a stripped binary keeps: one for each function. */
#ifndef SHIKARI_SYMBOLS_EH_FRAME_H
#define SHIKARI_SYMBOLS_EH_FRAME_H

#include "shikari/symbols/elf_file.h"
#include "shikari/symbols/symbol_table.h"

#include <elfutils/libdw.h>

/* Adds a nameless range for each entry, and sorts the table. */
void eh_frame_read_bounds(const struct elf_file *file, struct symbol_table *table);

/* What several entries share, and how they encode addresses. */
struct eh_common {
    bool is_read;
    uint8_t encoding;
    uint64_t offset;
    Dwarf_CIE fields;
};

struct eh_table {
    const unsigned char *ident;
    Elf_Data *data;
    uint64_t address;
    const Elf_Data *index; /* .eh_frame_hdr's sorted pairs, or NULL */
    uint64_t index_address;
    int32_t
        *outline; /* the first function of each block of the index, to stay in the CPU's cache */
    struct eh_common recent[2]; /* C++ has one with a personality routine, and one without */
};

struct eh_entry {
    uint64_t start, end;
    Dwarf_CIE common;
    const uint8_t *rest, *rest_end; /* the augmentation's data, and then the instructions */
};

/* The table lives while the file is open. If there is none, nothing is found in it. */
void eh_table_open(const struct elf_file *file, struct eh_table *table);
void eh_table_free(struct eh_table *table);
bool eh_table_find(struct eh_table *table, uint64_t address, struct eh_entry *entry);

#endif
