/* The program and the libraries that the loader has mapped: their symbols, and their references to
 * each other's. Nothing here allocates or changes what dlerror() returns. */
#ifndef SHIKARI_RECORD_PRELOAD_OBJECTS_H
#define SHIKARI_RECORD_PRELOAD_OBJECTS_H

#include <elf.h>

#include "shikari/record/preload/readable.h"

struct object {
    const char *path;
    uint64_t base;
    struct address_range extent;
    const Elf64_Phdr *segments, *segments_end;
    const Elf64_Dyn *dynamic;
    const Elf64_Sym *symbols;
    const char *names;
    const uint32_t *gnu_hash, *hash;
    bool unlocked;
};

/* Both take the loader's lock, which the child of a fork may find held for ever. */
void objects_each(void (*visit)(const struct object *object, void *context), void *context);
/* An address in no object gives one with an empty extent and no symbols. */
struct object object_at(const void *address);

/* The function of that name which the object exports, or NULL. */
void *object_function(const struct object *object, const char *name);

/* Makes every later lookup that would find `function` in the object find `replacement`, if the
 * system permits. The symbols then stay writable until object_lock. */
void object_redirect(struct object *object, const char *name, const void *function,
                     const void *replacement);
void object_lock(struct object *object);

/* Visits each word in which the loader puts the address of a symbol for the object. */
void object_each_reference(const struct object *object,
                           void (*visit)(const struct object *object, const char *name,
                                         const uint64_t *word));

/* Changes a word of the object, even a read-only one, if the system permits. */
void object_write(const struct object *object, const void *word, uint64_t value);

#endif
