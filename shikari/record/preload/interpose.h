/* Standing in for functions of the C library. */
#ifndef SHIKARI_RECORD_PRELOAD_INTERPOSE_H
#define SHIKARI_RECORD_PRELOAD_INTERPOSE_H

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))

/* Any other model may call malloc on a thread's first access. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

struct next_function {
    const char *name;
    void *_Atomic address;
};

/* The definition that the program would have got without us, or NULL. Keeps errno. */
void *find_next(const char *name);

static inline void *next_address(struct next_function *function)
{
    if (!function->address)
        function->address = find_next(function->name);
    return function->address;
}

/* The same, typed and remembered. The section lists every use, so that all are found at the start.
 */
#define NEXT(name)                                                                                 \
    __extension__({                                                                                \
        static struct next_function next_##name                                                    \
            __attribute__((used, section("next_functions"), aligned(16))) = {#name, NULL};         \
        (__typeof__(name) *)next_address(&next_##name);                                            \
    })

#endif
