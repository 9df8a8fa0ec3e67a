/* Allocators other than the C library's, which have ways in that do not pass malloc and free. */
#ifndef SHIKARI_RECORD_PRELOAD_ALLOCATORS_H
#define SHIKARI_RECORD_PRELOAD_ALLOCATORS_H

#include "shikari/record/preload/host.h"
#include "shikari/record/preload/objects.h"
#include "shikari/record/preload/stack.h"

enum {
    MAX_ALLOCATORS = 4
};

extern HIDDEN struct allocators {
    size_t count;
    struct address_range own_code;
    struct object objects[MAX_ALLOCATORS];
} allocators;

static inline bool is_in_allocator(uint64_t address)
{
    for (size_t i = 0; i < allocators.count; i++)
        if (range_holds(allocators.objects[i].extent, address))
            return true;
    return false;
}

/* Whether an allocator makes the call to serve another, which is the one to count. After a tail
 * call, the return address is in this library. */
static inline bool is_inner_call(const struct caller *caller)
{
    return range_holds(allocators.own_code, caller->pc) ||
           (is_in_allocator(caller->pc) && stack_passes(caller, allocators.own_code));
}

/* Call these inside a channel bracket. The first is for the start of the process. The second tells
 * the recorder what the objects that are loaded now can do unseen. */
void allocators_follow(const void *next_malloc);
void allocators_report_unseen(void);

#endif
