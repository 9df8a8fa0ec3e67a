/* What a live process can show of a binary that its mappings alone do not. */
#ifndef SHIKARI_SYMBOLS_LOADED_H
#define SHIKARI_SYMBOLS_LOADED_H

#include "shikari/symbols/elf_file.h"
#include "shikari/symbols/spaces.h"

/* Rebuilds a deleted binary from the process's memory, which takes the right to trace it. The image
 * has what the loader needs, and so unwind tables and exported names, but no sections. */
bool loaded_read_image(const struct map_event *event, struct elf_file *file);

#endif
