/* The malloc family. */
#include "shikari/record/preload/allocations.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "shikari/record/preload/allocators.h"
#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/exiting.h"
#include "shikari/record/preload/interpose.h"
#include "shikari/record/preload/objects.h"
#include "shikari/record/preload/operator_new.h"
#include "shikari/record/preload/own_work.h"
#include "shikari/record/preload/probe_clock.h"

static struct allocator {
    __typeof__(malloc) *malloc;
    __typeof__(calloc) *calloc;
    __typeof__(realloc) *realloc;
    __typeof__(free) *free;
} next;

/* dlsym may itself call these four, so all are found at the first call of any, before there are
 * threads. Meanwhile they fail, which dlsym puts up with. */
static bool have_allocator(void)
{
    static volatile bool finding;

    if (next.free || finding)
        return !finding;
    finding = true;
    next = (struct allocator){NEXT(malloc), NEXT(calloc), NEXT(realloc), NEXT(free)};
    finding = false;
    return true;
}

static bool started;

/* Call it inside a channel bracket. The constructors of other libraries come before ours, so their
 * first allocation does it too. */
static __attribute__((cold)) void start(void)
{
    started = sender.own_calls = true;
    operator_new_find();
    allocators_follow((void *)NEXT(malloc));
    before_unload = allocators_report_unseen;
    sender.own_calls = false;
}

__attribute__((constructor)) static void start_at_latest(void)
{
    if (started || !channel_enter())
        return;
    start();
    channel_leave();
}

static struct address_range sampling_jvm;
EXPORTED jvm_marker shikari_mark_sampling_jvm;

void shikari_mark_sampling_jvm(const void *address)
{
    sampling_jvm = object_at(address).extent;
}

/* Blocks are sent while paused too: one of them may hold the only pointer to a measured one. */
void *allocated(void *block, size_t size, const struct caller *caller)
{
    if (!block || is_inner_call(caller))
        return block;
    if (!channel_enter()) {
        channel_count_if_lost();
        return block;
    }
    if (!started)
        start();
    exiting_watch_thread();
    const bool is_measured = is_measuring() && !range_holds(sampling_jvm, caller->pc);
    const uint64_t stack = is_measured ? stack_send(caller, is_operator_new) : 0;
    struct allocate_message *const message = channel_reserve(MESSAGE_ALLOCATE, sizeof *message);
    message->time = arena->blocks_only ? channel_now() : probe_clock_now();
    message->address = (uint64_t)block;
    message->size = size;
    message->stack = stack;
    channel_send(&message->header);
    channel_leave();
    return block;
}

static void announce(enum message_type type, const void *block)
{
    if (channel_enter()) {
        struct release_message *const message = channel_reserve(type, sizeof *message);
        message->address = (uint64_t)block;
        message->time = arena->blocks_only ? channel_now() : 0;
        channel_send(&message->header);
        channel_leave();
    } else if (channel_count_if_lost()) {
        process_state->missed_frees = true;
    }
}

/* An inner call is sent too: it does no harm, and the outer one may have gone unseen. */
void freeing(const void *block)
{
    if (block)
        announce(MESSAGE_FREE, block);
}

void resizing(const void *block, const struct caller *caller)
{
    if (is_inner_call(caller))
        freeing(block);
    else
        announce(MESSAGE_RESIZING, block);
}

void *resized(void *block, size_t size, const struct caller *caller)
{
    if (!block && size && !is_inner_call(caller))
        announce(MESSAGE_KEPT, NULL);
    return allocated(block, size, caller);
}

static void *resize(void *block, size_t size, const struct caller *caller)
{
    if (!have_allocator())
        return NULL;
    resizing(block, caller);
    return resized(next.realloc(block, size), size, caller);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
EXPORTED void *malloc(size_t size)
{
    return have_allocator() ? allocated(next.malloc(size), size, &CALLER()) : NULL;
}

EXPORTED void *calloc(size_t count, size_t size)
{
    return have_allocator() ? allocated(next.calloc(count, size), count * size, &CALLER()) : NULL;
}

EXPORTED void *realloc(void *block, size_t size)
{
    return resize(block, size, &CALLER());
}

EXPORTED void *reallocarray(void *block, size_t count, size_t size)
{
    size_t bytes;

    if (!__builtin_mul_overflow(count, size, &bytes))
        return resize(block, bytes, &CALLER());
    errno = ENOMEM;
    return NULL;
}

EXPORTED void free(void *block)
{
    if (!have_allocator())
        return;
    freeing(block);
    next.free(block);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
    const int error = NEXT(posix_memalign)(block, alignment, size);

    if (!error)
        allocated(*block, size, &CALLER());
    return error;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return allocated(NEXT(aligned_alloc)(alignment, size), size, &CALLER());
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    return allocated(NEXT(memalign)(alignment, size), size, &CALLER());
}

EXPORTED void *valloc(size_t size)
{
    return allocated(NEXT(valloc)(size), size, &CALLER());
}

EXPORTED void *pvalloc(size_t size)
{
    return allocated(NEXT(pvalloc)(size), size, &CALLER());
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
