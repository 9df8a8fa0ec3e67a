/* Compressed sections. libelf knows zstd only from 0.189 on, and only if it was built with it. */
#ifndef SHIKARI_SYMBOLS_UNPACK_H
#define SHIKARI_SYMBOLS_UNPACK_H

#include "shikari/symbols/elf_file.h"

/* Makes libelf and libdw see the section as if it had never been compressed. Fails if it is
 * damaged, or compressed in an unknown way. */
bool unpack_section(struct elf_file *file, Elf_Scn *section);

/* Unpacks the DWARF sections. Returns the name of one that could not be unpacked, or NULL. */
const char *unpack_dwarf(struct elf_file *file);

#endif
