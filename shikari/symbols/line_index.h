/* Source lines and inlined calls, from DWARF. */
#ifndef SHIKARI_SYMBOLS_LINE_INDEX_H
#define SHIKARI_SYMBOLS_LINE_INDEX_H

#include "shikari/symbols/binary_private.h"
#include "shikari/symbols/namer.h"

/* Units are indexed one by one, as addresses fall in them. `dwarf` is that of `file`. Texts are
 * kept in the binary's set. */
struct line_index *line_index_new(struct binary *binary, const struct elf_file *file, Dwarf *dwarf);
void line_index_free(struct line_index *index);

/* Fills at most INLINE_DEPTH_MAX frames, innermost first, and returns how many. If a line is known
 * but no function, as in assembly code, the one frame's function is NULL. */
uint32_t line_index_frames_at(struct line_index *index, uint64_t address,
                              struct line_frame *frames);

/* The next address at which the line or the inlined function may change, or UINT64_MAX. */
uint64_t line_index_next_change(struct line_index *index, uint64_t address);

/* Adds the first byte of each variable that has a fixed place, with its source file as the name and
 * its line as the rank, and sorts. A thread-local one is at its offset in the thread's block. */
void line_index_read_variables(struct line_index *index, struct symbol_table *variables,
                               struct symbol_table *thread_locals);

#endif
