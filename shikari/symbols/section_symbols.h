/* The symbols that have an offset in a section and no address: all those of an object file, and
 * thread-local variables. */
#ifndef SHIKARI_SYMBOLS_SECTION_SYMBOLS_H
#define SHIKARI_SYMBOLS_SECTION_SYMBOLS_H

#include "shikari/symbols/sections.h"
#include "shikari/symbols/symbol_table.h"

/* Names live while their file is open. A zeroed one is empty. */
struct section_symbols {
    struct symbol_table table; /* at each section's position; not yet sorted */
    const char *source_file;   /* of an object file that was compiled from just one, or NULL */
    uint32_t source_file_count;
    bool is_for_lto;       /* it holds gcc's intermediate code, and no machine code */
    uint64_t common_bytes; /* of variables that only the linker will put in a section */
};

/* Adds those that `file` lists. It is the file of `sections`, or that file's debug file. */
void section_symbols_read(struct elf_file *file, const struct sections *sections,
                          struct section_symbols *symbols);

#endif
