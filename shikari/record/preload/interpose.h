/* Standing in for functions of the C library. */
#ifndef SHIKARI_RECORD_PRELOAD_INTERPOSE_H
#define SHIKARI_RECORD_PRELOAD_INTERPOSE_H

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

#include "shikari/record/preload/host.h"

struct next_function {
    const char *name;
    void *_Atomic address;
    const void *own;
};

/* The definition that the program would have got without us, or NULL. Keeps errno. */
void *find_next(const char *name);

/* The constructor's two steps, for what cannot wait for it. The first resolves every NEXT(), and
 * the second makes even a lookup in the C library itself find our functions. */
void interpose_find_all(void);
void interpose_redirect_all(void);

static inline void *next_address(struct next_function *function)
{
    if (!function->address)
        function->address = find_next(function->name);
    return function->address;
}

/* The same, typed and remembered, for a function that this library defines. The section lists every
 * use, so that all are found at the start. */
#define NEXT(function) NEXT_NAMED(function, #function)
#define NEXT_NAMED(function, name)                                                                 \
    __extension__({                                                                                \
        static struct next_function next_entry                                                     \
            __attribute__((used, section("next_functions"), aligned(8))) = {                       \
                name, NULL, (const void *)(function)};                                             \
        (__typeof__(function) *)next_address(&next_entry);                                         \
    })

#endif
