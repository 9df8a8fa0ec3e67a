/* Source lines and inlined calls, from DWARF. */
#ifndef SHIKARI_SYMBOLS_SOURCE_H
#define SHIKARI_SYMBOLS_SOURCE_H

#include "shikari/symbols/held.h"
#include "shikari/symbols/namer.h"

/* Units are indexed one by one, as addresses fall in them. `dwarf` is that of `file`. Texts are
 * kept in `set`. */
struct source_index *source_index_new(struct binaries *set, const struct elf_file *file,
                                      Dwarf *dwarf);
void source_index_free(struct source_index *index);

/* Fills at most INLINE_DEPTH_MAX frames, innermost first, and returns how many. If a line is known
 * but no function, as in assembly code, the one frame's function is NULL. */
uint32_t source_frames_at(struct source_index *index, uint64_t address,
                          struct source_frame *frames);

/* The next address at which the line or the inlined function may change, or UINT64_MAX. */
uint64_t source_next_change(struct source_index *index, uint64_t address);

#endif
