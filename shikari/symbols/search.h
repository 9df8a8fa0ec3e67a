/* Looks for a binary's files. One is accepted only if it proves to be the right one. */
#ifndef SHIKARI_SYMBOLS_SEARCH_H
#define SHIKARI_SYMBOLS_SEARCH_H

#include "shikari/symbols/binary_private.h"

/* The binary itself: by build ID or, if it has none, by size and time. */
bool search_binary(const struct binary *binary, struct elf_file *found);

/* Its separate debug file, by build ID or by debug link. */
bool search_debug_file(const struct binary *binary, bool may_fetch, struct elf_file *found);

/* The file into which dwz moved what several debug files share. */
bool search_shared_file(const struct binary *binary, const char *path, const uint8_t *build_id,
                        size_t build_id_size, struct elf_file *found);

/* The perf map of JIT code. Returns a descriptor or a negative errno. `is_given` says whether it
 * comes from a directory that the user named. */
int search_perf_map(const struct binary *binary, bool *is_given);

/* This kernel's vDSO. */
bool search_vdso(struct elf_file *found);

#endif
