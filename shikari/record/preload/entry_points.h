/* Wrappers for the functions that allocators have beside malloc and free. */
#ifndef SHIKARI_RECORD_PRELOAD_ENTRY_POINTS_H
#define SHIKARI_RECORD_PRELOAD_ENTRY_POINTS_H

#include "shikari/record/preload/host.h"

struct entry_point {
    const char *name; /* NULL ends a list */
    const void *wrapper;
    void *function; /* that the wrapper calls; set it before the wrapper is used */
};

/* C++'s operators, and the functions of jemalloc, tcmalloc and mimalloc. */
extern HIDDEN struct entry_point entry_points[];

/* The C library's own, which a library opened with RTLD_DEEPBIND gets past another allocator. */
extern HIDDEN struct entry_point c_library_entry_points[];

#endif
