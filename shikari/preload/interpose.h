/* Standing in for functions of the C library. */
#ifndef SHIKARI_PRELOAD_INTERPOSE_H
#define SHIKARI_PRELOAD_INTERPOSE_H

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))
#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))

/* Any other model may call malloc on a thread's first access. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

static inline void *find_next(const char *name)
{
    static const char *const old_versions[] = {"GLIBC_2.2.5", "GLIBC_2.4", "GLIBC_2.17"};
    const int errnum = errno;
    void *function = dlsym(RTLD_NEXT, name);

    /* dlsym does not see what glibc keeps only for old programs. */
    for (size_t i = 0; !function && i < LENGTH_OF(old_versions); i++)
        function = dlvsym(RTLD_NEXT, name, old_versions[i]);
    if (!function)
        dlerror(); /* or the program's next call would report our failure */
    errno = errnum;
    return function;
}

/* The definition that the program would have got without us. */
#define NEXT(name)                                                                                 \
    __extension__({                                                                                \
        static __typeof__(name) *_Atomic next_##name;                                              \
        if (!next_##name)                                                                          \
            next_##name = (__typeof__(name) *)find_next(#name);                                    \
        next_##name;                                                                               \
    })

#endif
