/* The table of functions, frame sizes and lines that a Go program keeps for itself, even when it is
 * stripped. Go 1.18 and later are understood. Texts from it live while the file is open. */
#ifndef SHIKARI_SYMBOLS_GO_TABLE_H
#define SHIKARI_SYMBOLS_GO_TABLE_H

#include "shikari/symbols/elf_file.h"
#include "shikari/symbols/namer.h"
#include "shikari/symbols/symbol_table.h"

struct go_table;

/* NULL if the file has no such table. Release it with free(), before the file is closed or moved.
 */
struct go_table *go_table_open(const struct elf_file *file);

/* Adds the functions. */
void go_table_read(const struct go_table *go, struct symbol_table *table);

bool go_table_covers(const struct go_table *go, uint64_t address);

struct go_frame {
    uint64_t size;  /* how far the function has lowered the stack pointer */
    bool is_bottom; /* the runtime began this stack here, or came to it from another */
};

bool go_table_frame(const struct go_table *go, uint64_t address, struct go_frame *frame);

/* Fills at most INLINE_DEPTH_MAX frames, innermost first, and returns how many. */
uint32_t go_table_lines(const struct go_table *go, uint64_t address, struct line_frame *frames);

/* The next address at which the line or the inlined function may change, or UINT64_MAX. */
uint64_t go_table_next_change(const struct go_table *go, uint64_t address);

#endif
