/* The table of functions that a Go program keeps for itself, even when it is stripped. */
#ifndef SHIKARI_SYMBOLS_GO_TABLE_H
#define SHIKARI_SYMBOLS_GO_TABLE_H

#include "shikari/symbols/elf_file.h"
#include "shikari/symbols/symbol_table.h"

bool go_table_exists(const struct elf_file *file);

/* Adds the functions, for Go 1.18 and later. The names live while the file is open. */
void go_table_read(const struct elf_file *file, struct symbol_table *table);

struct go_frame {
    uint64_t size;  /* how far the function has lowered the stack pointer */
    bool is_bottom; /* the runtime began this stack here, or came to it from another */
};

bool go_table_frame(const struct elf_file *file, uint64_t address, struct go_frame *frame);

#endif
