/* The stubs and slots through which a binary calls other libraries. */
#ifndef SHIKARI_SYMBOLS_PLT_H
#define SHIKARI_SYMBOLS_PLT_H

#include "shikari/symbols/elf_file.h"
#include "shikari/symbols/symbol_table.h"

/* Adds each slot of the global offset table that gets a function's address, under that function's
 * name. `symbols` names the slots of indirect functions. */
void plt_read_slots(const struct elf_file *file, const struct symbol_table *symbols,
                    struct symbol_table *slots);

/* Adds each stub under the name of its slot, and what else a PLT holds with no name. Stubs are
 * decoded, because each linker lays them out in its own way. Without section headers they are
 * looked for in `bounds`, the functions of the unwind table. */
void plt_read_stubs(const struct elf_file *file, const struct symbol_table *slots,
                    const struct symbol_table *bounds, struct symbol_table *stubs);

/* Adds a nameless range for each section of stubs, which takes no symbols to find. */
void plt_read_bounds(const struct elf_file *file, struct symbol_table *bounds);

#endif
