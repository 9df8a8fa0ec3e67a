/* The bounds of functions, from the unwind table that even a stripped binary keeps. */
#ifndef SHIKARI_SYMBOLS_EH_FRAME_H
#define SHIKARI_SYMBOLS_EH_FRAME_H

#include "shikari/symbols/elf_file.h"
#include "shikari/symbols/symbol_table.h"

/* Adds a nameless range for each entry, and sorts the table. */
void eh_frame_read_bounds(const struct elf_file *file, struct symbol_table *table);

#endif
