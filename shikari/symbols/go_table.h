/* The table of functions that a Go program keeps for itself, even when it is stripped. */
#ifndef SHIKARI_SYMBOLS_GO_TABLE_H
#define SHIKARI_SYMBOLS_GO_TABLE_H

#include "shikari/symbols/elf_file.h"
#include "shikari/symbols/symbol_table.h"

/* Adds the functions, for Go 1.18 and later. The names live while the file is open. */
void go_table_read(const struct elf_file *file, struct symbol_table *table);

#endif
