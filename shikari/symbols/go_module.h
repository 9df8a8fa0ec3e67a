/* Finds the record in which Go's linker tells the runtime where its tables are (moduledata). A
 * stripped program has no symbol for it, and may have no section for the tables either. */
#ifndef SHIKARI_SYMBOLS_GO_MODULE_H
#define SHIKARI_SYMBOLS_GO_MODULE_H

#include "shikari/symbols/elf_file.h"

/* The first bytes of the table of functions, in the layouts of those releases. */
#define GO_MAGIC_1_18 UINT32_C(0xfffffff0)
#define GO_MAGIC_1_20 UINT32_C(0xfffffff1)

/* The record as addresses. Only the fields up to `text` are the same in every release. */
struct go_module {
    uint64_t table;
    struct {
        uint64_t start, length, capacity;
    } parts[6]; /* of the table */
    uint64_t search_table, lowest_pc, highest_pc, text;
    uint64_t later[26];
};

bool go_module_find(const struct elf_file *file, struct go_module *module);

#endif
