/* One stack being unwound. For unwind/ alone. */
#ifndef SHIKARI_RECORD_UNWIND_WALK_H
#define SHIKARI_RECORD_UNWIND_WALK_H

#include "shikari/record/unwind/rule_cache.h"

enum {
    MAX_TAIL = 3, /* frames */
    TAIL_SLOTS = 256,
    REMEMBERED_FRAMES = 48,
    RECENT_CALLER_BITS = 9,
};

/* The outermost frames of a complete stack, from the C library's call of main or of a thread's
 * function. No other path leads to that call. */
struct tail {
    struct code_address frames[MAX_TAIL];
    size_t depth;
    const struct binary *program; /* of a main thread; otherwise NULL */
};

/* A return address of a recent walk. Most are, and this spares them two searches. */
struct recent_caller {
    uint64_t return_address, space_version;
    struct code_address where;
    struct rule rule;
};

struct unwinder {
    struct spaces *spaces;
    struct rule_cache rules;
    struct recent_caller recent[1 << RECENT_CALLER_BITS];
    struct tail tails[TAIL_SLOTS];
    struct code_address last_tail_start, last_root; /* of the stack that was last learnt from */
    uint64_t last_frames[REMEMBERED_FRAMES];        /* stack pointers in the last walks */
};

struct walk {
    struct unwinder *unwinder;
    const struct unwind_input *input;
    struct space *space;
    uint64_t space_version;
    struct stack_copy stack;
    struct code_address *frames;
    size_t depth, capacity;

    /* Of the last frame. */
    struct registers registers;
    struct rule rule;
};

static inline enum binary_kind walk_kind(const struct walk *walk)
{
    return binary_identity(walk->frames[walk->depth - 1].binary)->kind;
}

/* Adds the frame that `pc` is in. Fails, adding nothing, on a return address outside all code. The
 * walk must have room. */
bool walk_add_anew(struct walk *walk, uint64_t pc, bool was_interrupted);

static inline struct recent_caller *walk_recent(const struct walk *walk, uint64_t return_address)
{
    return &walk->unwinder
                ->recent[return_address * 0x9e3779b97f4a7c15U >> (64 - RECENT_CALLER_BITS)];
}

/* The same, but quick for a recent caller. */
static inline bool walk_add(struct walk *walk, uint64_t pc, bool was_interrupted)
{
    const struct recent_caller *recent = walk_recent(walk, pc);
    if (was_interrupted || recent->return_address != pc ||
        recent->space_version != walk->space_version || !pc)
        return walk_add_anew(walk, pc, was_interrupted);
    walk->rule = recent->rule;
    walk->frames[walk->depth++] = recent->where;
    return true;
}

#endif
