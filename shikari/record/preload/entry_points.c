#include "shikari/record/preload/entry_points.h"

#include <string.h>

#include "shikari/record/preload/allocations.h"

/* Each function takes up to six integers or pointers, `a` to `f`. A row has its kind, its name, the
 * block that it is given (or 0), and the size of the block that it gives. */
/* clang-format off */
#define CXX_OPERATORS(X) \
    X(NEW, _Znwm, 0, a) X(NEW, _ZnwmRKSt9nothrow_t, 0, a) X(NEW, _ZnwmSt11align_val_t, 0, a) \
    X(NEW, _Znam, 0, a) X(NEW, _ZnamRKSt9nothrow_t, 0, a) X(NEW, _ZnamSt11align_val_t, 0, a) \
    X(NEW, _ZnwmSt11align_val_tRKSt9nothrow_t, 0, a) \
    X(NEW, _ZnamSt11align_val_tRKSt9nothrow_t, 0, a) \
    X(FREE, _ZdlPv, a, 0) X(FREE, _ZdlPvm, a, 0) X(FREE, _ZdlPvRKSt9nothrow_t, a, 0) \
    X(FREE, _ZdaPv, a, 0) X(FREE, _ZdaPvm, a, 0) X(FREE, _ZdaPvRKSt9nothrow_t, a, 0) \
    X(FREE, _ZdlPvSt11align_val_t, a, 0) X(FREE, _ZdlPvmSt11align_val_t, a, 0) \
    X(FREE, _ZdaPvSt11align_val_t, a, 0) X(FREE, _ZdaPvmSt11align_val_t, a, 0) \
    X(FREE, _ZdlPvSt11align_val_tRKSt9nothrow_t, a, 0) \
    X(FREE, _ZdaPvSt11align_val_tRKSt9nothrow_t, a, 0)

#define STRING_SIZE (result ? strlen((const char *)result) + 1 : 0)

#define MALLOC_FAMILY(X, prefix) \
    X(NEW, prefix##malloc, 0, a) X(NEW, prefix##calloc, 0, a * b) \
    X(RESIZE, prefix##realloc, a, b) X(FREE, prefix##free, a, 0) \
    X(NEW, prefix##memalign, 0, b) X(STORE, prefix##posix_memalign, a, c) \
    X(NEW, prefix##valloc, 0, a) X(NEW, prefix##pvalloc, 0, a)

#define COMMON_EXTRAS(X) \
    MALLOC_FAMILY(X, __libc_) X(FREE, cfree, a, 0) X(FREE, vfree, a, 0) \
    X(FREE, free_sized, a, 0) X(FREE, free_aligned_sized, a, 0) X(REPLACE, reallocf, a, b) \
    X(NEW, strdup, 0, STRING_SIZE) X(NEW, strndup, 0, STRING_SIZE)

#define JEMALLOC(X) \
    X(NEW, mallocx, 0, a) X(RESIZE, rallocx, a, b) X(FREE, dallocx, a, 0) X(FREE, sdallocx, a, 0) \
    X(EXPAND, xallocx, result >= b ? a : 0, result < b + c ? result : b + c)

#define TCMALLOC_OPERATORS(X, new, delete) \
    X(NEW, new, 0, a) X(NEW, new##_nothrow, 0, a) \
    X(NEW, new##_aligned, 0, a) X(NEW, new##_aligned_nothrow, 0, a) \
    X(FREE, delete, a, 0) X(FREE, delete##_nothrow, a, 0) X(FREE, delete##_sized, a, 0) \
    X(FREE, delete##_aligned, a, 0) X(FREE, delete##_aligned_nothrow, a, 0) \
    X(FREE, delete##_sized_aligned, a, 0)

#define TCMALLOC(X) \
    MALLOC_FAMILY(X, tc_) X(NEW, tc_malloc_skip_new_handler, 0, a) \
    X(FREE, tc_cfree, a, 0) X(FREE, tc_free_sized, a, 0) \
    TCMALLOC_OPERATORS(X, tc_new, tc_delete) TCMALLOC_OPERATORS(X, tc_newarray, tc_deletearray)

#define MIMALLOC_ALIGNED(X, kind, name, block, size) \
    X(kind, name##_aligned, block, size) X(kind, name##_aligned_at, block, size)

/* These also exist with a heap as their first argument, which moves the others along. */
#define MIMALLOC_SHIFTED(X, prefix, x, y, z) \
    MIMALLOC_ALIGNED(X, NEW, prefix##malloc, 0, x) X(NEW, prefix##malloc_small, 0, x) \
    MIMALLOC_ALIGNED(X, NEW, prefix##zalloc, 0, x) X(NEW, prefix##zalloc, 0, x) \
    MIMALLOC_ALIGNED(X, NEW, prefix##calloc, 0, (x) * (y)) X(NEW, prefix##mallocn, 0, (x) * (y)) \
    MIMALLOC_ALIGNED(X, RESIZE, prefix##realloc, x, y) X(REPLACE, prefix##reallocf, x, y) \
    MIMALLOC_ALIGNED(X, RESIZE, prefix##rezalloc, x, y) X(RESIZE, prefix##rezalloc, x, y) \
    MIMALLOC_ALIGNED(X, RESIZE, prefix##recalloc, x, (y) * (z)) \
    X(RESIZE, prefix##recalloc, x, (y) * (z)) X(RESIZE, prefix##reallocn, x, (y) * (z)) \
    X(NEW, prefix##strdup, 0, STRING_SIZE) X(NEW, prefix##strndup, 0, STRING_SIZE)

#define MIMALLOC(X) \
    MALLOC_FAMILY(X, mi_) MIMALLOC_SHIFTED(X, mi_, a, b, c) MIMALLOC_SHIFTED(X, mi_heap_, b, c, d) \
    X(NEW, mi_heap_malloc, 0, b) X(NEW, mi_heap_calloc, 0, b * c) X(RESIZE, mi_heap_realloc, b, c) \
    X(NEW, mi_heap_alloc_new, 0, b) X(NEW, mi_heap_alloc_new_n, 0, b * c) \
    X(NEW, mi_zalloc_small, 0, a) X(NEW, mi_aligned_alloc, 0, b) X(EXPAND, mi_expand, result, b) \
    X(NEW, mi_new, 0, a) X(NEW, mi_new_nothrow, 0, a) X(NEW, mi_new_n, 0, a * b) \
    X(NEW, mi_new_aligned, 0, a) X(NEW, mi_new_aligned_nothrow, 0, a) \
    X(RESIZE, mi_new_realloc, a, b) X(RESIZE, mi_new_reallocn, a, b * c) \
    X(RESIZE, mi_reallocarray, a, b * c) X(FREE, mi_cfree, a, 0) X(FREE, mi_free_size, a, 0) \
    X(FREE, mi_free_aligned, a, 0) X(FREE, mi_free_size_aligned, a, 0)

#define OTHERS(X) CXX_OPERATORS(X) COMMON_EXTRAS(X) JEMALLOC(X) TCMALLOC(X) MIMALLOC(X)
#define C_LIBRARY(X) MALLOC_FAMILY(X, ) X(NEW, aligned_alloc, 0, b)

/* What each kind sends before and after the call. REPLACE frees its block even if it fails, EXPAND
 * leaves it where it is, and STORE returns an error number. */
#define BEFORE_NEW(block)
#define BEFORE_FREE(block) freeing((void *)(block))
#define BEFORE_RESIZE(block) resizing((void *)(block), &caller)
#define BEFORE_REPLACE(block) freeing((void *)(block))
#define BEFORE_EXPAND(block)
#define BEFORE_STORE(block)
#define AFTER_NEW(block, size) allocated((void *)result, size, &caller)
#define AFTER_FREE(block, size) (void)caller
#define AFTER_RESIZE(block, size) resized((void *)result, size, &caller)
#define AFTER_REPLACE(block, size) allocated((void *)result, size, &caller)
#define AFTER_EXPAND(block, size) allocated((void *)(block), size, &caller)
#define AFTER_STORE(block, size) allocated((int)result ? NULL : *(void **)(block), size, &caller)
/* clang-format on */

typedef size_t any_function(size_t a, size_t b, size_t c, size_t d, size_t e, size_t f);

#define INDEX(kind, name, block, size) INDEX_##name,
enum {
    OTHERS(INDEX)
};
enum {
    C_LIBRARY(INDEX)
};

#define WRAP(list, kind, name, block, size)                                                        \
    static size_t wrap_##name(size_t a, size_t b, size_t c, size_t d, size_t e, size_t f)          \
    {                                                                                              \
        const struct caller caller = CALLER();                                                     \
        BEFORE_##kind(block);                                                                      \
        const size_t result = ((any_function *)(list)[INDEX_##name].function)(a, b, c, d, e, f);   \
        AFTER_##kind(block, size);                                                                 \
        return result;                                                                             \
    }
#define WRAP_OTHER(...) WRAP(entry_points, __VA_ARGS__)
#define WRAP_C_LIBRARY(...) WRAP(c_library_entry_points, __VA_ARGS__)
OTHERS(WRAP_OTHER)
C_LIBRARY(WRAP_C_LIBRARY)

#define ENTRY(kind, name, block, size) {#name, (const void *)wrap_##name, NULL},
struct entry_point entry_points[] = {OTHERS(ENTRY){0}};
struct entry_point c_library_entry_points[] = {C_LIBRARY(ENTRY){0}};
