/* A thread's recent walks of its stack. In a walk each load waits for the one before it, but the
 * words that an earlier walk read can all be compared at once. If none has changed, the stack is
 * the same. */
#ifndef SHIKARI_RECORD_PRELOAD_RECENT_WALKS_H
#define SHIKARI_RECORD_PRELOAD_RECENT_WALKS_H

#include "shikari/record/preload/readable.h"

enum {
    RECENT_WALK_BITS = 6,
    RECENT_WALK_WORDS = 94,
};

struct recent_walk {
    uint64_t key; /* of the stack; 0 unless the entry is whole */
    uint64_t pc, sp;
    uint64_t fp;    /* 0 if the walk did not depend on the register */
    uint64_t epoch; /* of the process and its code */
    uint64_t count; /* may pass RECENT_WALK_WORDS, and then the walk is not kept */
    uint64_t reach; /* the largest offset */
    uint16_t offsets[RECENT_WALK_WORDS]; /* in words from `sp` */
    uint64_t words[RECENT_WALK_WORDS];
};

static inline size_t recent_walk_index(uint64_t pc, uint64_t sp)
{
    return (pc ^ sp << 20) * 0x9e3779b97f4a7c15U >> (64 - RECENT_WALK_BITS);
}

static inline void recent_walk_add(struct recent_walk *walk, uint64_t address, uint64_t word)
{
    const uint64_t offset = (address - walk->sp) / sizeof word;

    if (walk->count < RECENT_WALK_WORDS) {
        walk->offsets[walk->count] = (uint16_t)offset;
        walk->words[walk->count] = word;
    }
    walk->count++;
    if (offset > walk->reach)
        walk->reach = offset;
}

static inline bool recent_walk_is_whole(const struct recent_walk *walk)
{
    return walk->count <= RECENT_WALK_WORDS && walk->reach <= UINT16_MAX;
}

/* `readable` holds the walk's stack pointer. */
static inline bool recent_walk_holds(const struct recent_walk *walk, struct address_range readable)
{
    const uint64_t *const stack = (const uint64_t *)walk->sp;

    if (!range_holds(readable, (uint64_t)(stack + walk->reach)))
        return false;
    for (size_t i = 0; i < walk->count; i++)
        if (stack[walk->offsets[i]] != walk->words[i])
            return false;
    return true;
}

#endif
