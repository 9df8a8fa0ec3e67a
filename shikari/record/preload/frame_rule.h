/* How to get from a frame to its caller's, read from .eh_frame and cached by address.
 *
 * libunwind has such a cache too, but it opens a pipe among the program's descriptors, exports its
 * own _Unwind_* and backtrace, and keeps rules past a dlclose. Each changes what a program does. */
#ifndef SHIKARI_RECORD_PRELOAD_FRAME_RULE_H
#define SHIKARI_RECORD_PRELOAD_FRAME_RULE_H

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#include "shikari/record/preload/host.h"

enum frame_kind {
    FRAME_FROM_SP,
    FRAME_FROM_FP,
    FRAME_REALIGNED, /* the frame address is stored `offset` bytes below the frame pointer */
    FRAME_UNKNOWN,   /* no tables that we can follow: try the frame pointer */
    FRAME_SIGNAL,
    FRAME_ROOT,
    FRAME_FIBER_ROOT, /* the address is a function's first, put there by whoever made the stack */
    FRAME_NO_CALL,    /* the address is no return address */
};

/* The frame address is the stack pointer before the call. Slots count words from it. */
struct frame_rule {
    uint32_t offset; /* of the frame address from the register */
    enum frame_kind kind;
    int16_t return_slot; /* 0 if the address is still in the link register */
    int16_t fp_slot;     /* 0 if the function leaves the frame pointer alone */
};

/* `check` is the key XOR the rule, so that a reader notices an entry that is being rewritten. */
struct cached_rule {
    _Atomic uint64_t check, rule;
};

enum {
    RULE_CACHE_BITS = 15
};

extern HIDDEN struct cached_rule rule_cache[1 << RULE_CACHE_BITS];

/* The rule at an instruction that a signal interrupted. It is not cached. */
struct frame_rule frame_rule_at(uint64_t address);

/* Reads the tables, fills the entry and returns the rule packed in a word. */
__attribute__((cold)) uint64_t frame_rule_learn(struct cached_rule *entry, uint64_t key,
                                                uint64_t return_address);

/* The rule at the call before `return_address`. Rules of another `epoch` are not used. */
static inline struct frame_rule frame_rule_find(uint64_t return_address, uint64_t epoch)
{
    const uint64_t key = return_address ^ epoch << 48;
    struct cached_rule *const entry =
        &rule_cache[(return_address ^ return_address >> RULE_CACHE_BITS) % (1 << RULE_CACHE_BITS)];
    uint64_t bits = atomic_load_explicit(&entry->rule, memory_order_relaxed);

    if ((atomic_load_explicit(&entry->check, memory_order_relaxed) ^ bits) != key)
        bits = frame_rule_learn(entry, key, return_address);
    return (struct frame_rule){(uint32_t)bits >> 3, (enum frame_kind)(bits & 7),
                               (int16_t)(bits >> 32), (int16_t)(bits >> 48)};
}

#endif
