/* The entries that -gsplit-dwarf leaves in a .dwo file. */
#ifndef SHIKARI_SYMBOLS_SPLIT_UNIT_H
#define SHIKARI_SYMBOLS_SPLIT_UNIT_H

#include "shikari/symbols/binary_private.h"

#include <elfutils/libdw.h>

/* The entry whose children describe a unit of `file`: that of its .dwo file, or else its own.
 * If a .dwo file cannot be had, the binary's problem says why. */
Dwarf_Die split_unit_or_own(struct binary *binary, const struct elf_file *file, Dwarf_Die *unit);

#endif
