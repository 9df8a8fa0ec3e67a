/* Divides a binary's sections among its functions and variables, so that each byte has one owner.
 * Where symbols overlap, the one that would name a sample there wins. */
#ifndef SHIKARI_SYMBOLS_PIECES_H
#define SHIKARI_SYMBOLS_PIECES_H

#include "shikari/symbols/sections.h"

struct piece {
    const struct section *section;
    const char *name; /* demangled; NULL for all the bytes of the section that no symbol covers */
    const char *file; /* where it is defined, or NULL */
    uint32_t line;
    uint64_t size;
};

/* A piece and its texts last only for the call. A function in several parts has a piece for each.
 */
typedef void piece_fn(void *context, const struct piece *piece);

struct piece_gaps {
    bool lacks_symbols; /* only exported names are left */
    bool lacks_files;   /* there is no debug information */
    bool is_for_lto;    /* for these two, see section_symbols.h */
    uint64_t common_bytes;
};

/* Calls `take` for each piece of each section, and returns what is missing. */
struct piece_gaps pieces_each(struct binary *binary, const struct sections *sections,
                              piece_fn *take, void *context);

#endif
