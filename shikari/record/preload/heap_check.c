/* The malloc family under the preset heap-check. Blocks have guards from the very first call, so
 * that a pointer with no entry is an error. With any allocator but glibc's, calls are passed on:
 * those have other ways in, which would be given blocks that they do not know. */
#include <stdlib.h>
#include <sys/auxv.h>

#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/guarded_blocks.h"
#include "shikari/record/preload/heap_endings.h"
#include "shikari/record/preload/heap_messages.h"
#include "shikari/record/preload/interpose.h"
#include "shikari/record/preload/objects.h"
#include "shikari/record/preload/operator_new.h"

/* glibc's other names for the same functions, and one that it keeps for old programs. */
EXPORTED void *__libc_malloc(size_t size);
EXPORTED void *__libc_calloc(size_t count, size_t size);
EXPORTED void *__libc_realloc(void *block, size_t size);
EXPORTED void *__libc_memalign(size_t alignment, size_t size);
EXPORTED void *__libc_valloc(size_t size);
EXPORTED void *__libc_pvalloc(size_t size);
EXPORTED void __libc_free(void *block);
EXPORTED void cfree(void *block);

static volatile enum {
    UNDECIDED,
    DECIDING,
    CHECKING,
    PASSING_ON
} mode;

static struct address_range c_library;

static bool has_glibc_allocator(void)
{
    /* This comes first, because a sanitizer may not be ready for other calls. */
    if (real_allocator.malloc != NEXT(__libc_malloc))
        return false;
    c_library = object_at(find_next("gnu_get_libc_version")).extent;
    return range_holds(c_library, (uint64_t)real_allocator.malloc) &&
           range_holds(c_library, (uint64_t)real_allocator.calloc) &&
           range_holds(c_library, (uint64_t)real_allocator.realloc) &&
           range_holds(c_library, (uint64_t)real_allocator.memalign) &&
           range_holds(c_library, (uint64_t)real_allocator.free);
}

/* A call from .preinit_array comes before there is an environment. */
static bool may_be_traced(void)
{
    return !environ || *(getenv(ARENA_VARIABLE) ?: "");
}

/* The first call comes before there are threads. Later, a dlsym inside free could call free. */
static __attribute__((cold)) void decide(void)
{
    mode = DECIDING;
    interpose_find_all();
    real_allocator =
        (struct real_allocator){NEXT(malloc), NEXT(calloc),   NEXT(realloc),
                                NEXT(free),   NEXT(memalign), NEXT(malloc_usable_size)};
    mode = has_glibc_allocator() && may_be_traced() ? CHECKING : PASSING_ON;
    if (mode != CHECKING)
        return;
    operator_new_find();
    /* From now on, no library may find glibc's own free. */
    interpose_redirect_all();
}

static inline bool is_checking(void)
{
    if (mode == UNDECIDED)
        decide();
    return mode == CHECKING;
}

static void report_if_allocator(const struct object *object, void *unused)
{
    (void)unused;
    /* Before glibc 2.32 the loader exports the malloc that it starts with. */
    if (!range_holds(object->extent, (uint64_t)&c_library) &&
        !range_holds(object->extent, getauxval(AT_BASE)) &&
        !object_function(object, "gnu_get_libc_version") &&
        (object_function(object, "malloc") || object_function(object, "free")))
        channel_send_texts(mode == CHECKING ? MESSAGE_UNSEEN_ALLOCATOR : MESSAGE_ALLOCATOR,
                           object->path, "", "");
}

__attribute__((constructor)) static void start_at_latest(void)
{
    if (is_checking())
        heap_endings_watch();
    if (!channel_enter())
        return;
    objects_each(report_if_allocator, NULL);
    channel_leave();
}

static inline void *allocate(size_t size, size_t alignment, const struct caller *caller)
{
    return guarded_allocate(size, alignment, false, heap_send_stack(caller));
}

static size_t product(size_t count, size_t size)
{
    size_t bytes;

    return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

static void *resize(void *block, size_t size, const struct caller *caller)
{
    if (!block)
        return allocate(size, 1, caller);
    if (size)
        return guarded_resize(block, size, heap_send_stack(caller));
    guarded_free(block, heap_send_stack(caller));
    return NULL;
}

static bool is_power_of_two(size_t number)
{
    return number && !(number & (number - 1));
}

/* Releases of glibc differ in whether they refuse an odd alignment or round it up, so ask. */
static void *allocate_aligned(__typeof__(memalign) *real, size_t alignment, size_t size,
                              const struct caller *caller)
{
    size_t rounded = 1;

    if (is_power_of_two(alignment))
        return allocate(size, alignment, caller);
    void *const trial = real(alignment, 1);
    if (!trial)
        return NULL;
    real_allocator.free(trial);
    while (rounded < alignment)
        rounded *= 2;
    return allocate(size, rounded, caller);
}

static size_t page_size(void)
{
    return getauxval(AT_PAGESZ);
}

static size_t whole_pages(size_t size)
{
    return product(size / page_size() + (size % page_size() != 0), page_size());
}

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
/* dlsym may allocate while the mode is being decided, and puts up with a failure. */
#define STAND_IN(name, parameters, arguments, checked)                                             \
    EXPORTED void *name parameters                                                                 \
    {                                                                                              \
        if (is_checking())                                                                         \
            return checked;                                                                        \
        return mode == DECIDING ? NULL : NEXT(name) arguments;                                     \
    }

#define BOTH_NAMES(name, ...) STAND_IN(name, __VA_ARGS__) STAND_IN(__libc_##name, __VA_ARGS__)

#define FREE(name)                                                                                 \
    EXPORTED void name(void *block)                                                                \
    {                                                                                              \
        if (block && is_checking())                                                                \
            guarded_free(block, heap_send_stack(&CALLER()));                                       \
        else if (block && mode != DECIDING)                                                        \
            NEXT(name)(block);                                                                     \
    }

/* clang-format off */
BOTH_NAMES(malloc, (size_t size), (size), allocate(size, 1, &CALLER()))
BOTH_NAMES(calloc, (size_t count, size_t size), (count, size),
           guarded_allocate(product(count, size), 1, true, heap_send_stack(&CALLER())))
BOTH_NAMES(realloc, (void *block, size_t size), (block, size), resize(block, size, &CALLER()))
BOTH_NAMES(memalign, (size_t alignment, size_t size), (alignment, size),
           allocate_aligned(real_allocator.memalign, alignment, size, &CALLER()))
BOTH_NAMES(valloc, (size_t size), (size), allocate(size, page_size(), &CALLER()))
BOTH_NAMES(pvalloc, (size_t size), (size), allocate(whole_pages(size), page_size(), &CALLER()))
STAND_IN(reallocarray, (void *block, size_t count, size_t size), (block, count, size),
         resize(block, product(count, size), &CALLER()))
STAND_IN(aligned_alloc, (size_t alignment, size_t size), (alignment, size),
         allocate_aligned(NEXT(aligned_alloc), alignment, size, &CALLER()))
FREE(free)
FREE(__libc_free)
FREE(cfree)
/* clang-format on */

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
    if (!is_checking())
        return NEXT(posix_memalign)(block, alignment, size);
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *const allocated = allocate(size, alignment, &CALLER());
    if (!allocated)
        return ENOMEM;
    *block = allocated;
    return 0;
}

EXPORTED size_t malloc_usable_size(void *block)
{
    return block && is_checking() ? guarded_size(block) : NEXT(malloc_usable_size)(block);
}
/* NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
