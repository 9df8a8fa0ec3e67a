/* Divides a binary's sections among its functions and variables, so that each byte has one owner.
 * Where symbols overlap, the one that would name a sample there wins. */
#ifndef SHIKARI_SYMBOLS_PORTIONS_H
#define SHIKARI_SYMBOLS_PORTIONS_H

#include "shikari/symbols/sections.h"

struct portion {
    const struct section *section;
    const char *name; /* demangled; NULL for all the bytes of the section that no symbol covers */
    const char *file; /* where it is defined, or NULL */
    uint32_t line;
    uint64_t size;
};

/* A portion and its texts last only for the call. A function in several parts has a portion for
 * each.
 */
typedef void portion_fn(void *context, const struct portion *portion);

struct portion_gaps {
    bool lacks_symbols; /* only exported names are left */
    bool lacks_files;   /* there is no debug information */
    bool is_for_lto;    /* for these two, see section_symbols.h */
    uint64_t common_bytes;
};

/* Calls `take` for each portion of each section, and returns what is missing. */
struct portion_gaps portions_each(struct binary *binary, const struct sections *sections,
                                  portion_fn *take, void *context);

#endif
