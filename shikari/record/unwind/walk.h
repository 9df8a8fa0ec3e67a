/* One stack being unwound. For unwind/ alone. */
#ifndef SHIKARI_RECORD_UNWIND_WALK_H
#define SHIKARI_RECORD_UNWIND_WALK_H

#include "shikari/record/unwind/rule_cache.h"

enum {
    MAX_TAIL = 3, /* frames */
    TAIL_SLOTS = 256,
    REMEMBERED_FRAMES = 48,
};

/* The outermost frames of a complete stack, from the C library's call of main or of a thread's
 * function. No other path leads to that call. */
struct tail {
    struct code_address frames[MAX_TAIL];
    size_t depth;
    const struct binary *program; /* of a main thread; otherwise NULL */
};

struct unwinder {
    struct spaces *spaces;
    struct rule_cache rules;
    struct tail tails[TAIL_SLOTS];
    uint64_t last_frames[REMEMBERED_FRAMES]; /* stack pointers in the last walks */
};

struct walk {
    struct unwinder *unwinder;
    const struct unwind_input *input;
    struct space *space;
    struct stack_copy stack;
    struct code_address *frames;
    size_t depth, capacity;

    /* Of the last frame. */
    struct registers registers;
    struct rule rule;
    bool was_interrupted; /* it made no call: it is the leaf, or a signal came */
};

static inline enum binary_kind walk_kind(const struct walk *walk)
{
    return binary_identity(walk->frames[walk->depth - 1].binary)->kind;
}

/* Adds the frame that `pc` is in. Fails, adding nothing, on a return address outside all code. The
 * walk must have room. */
static inline bool walk_add(struct walk *walk, uint64_t pc, bool was_interrupted)
{
    struct unwinder *unwinder = walk->unwinder;
    struct code_address where = space_locate(unwinder->spaces, walk->space, pc - !was_interrupted);
    enum binary_kind kind = binary_identity(where.binary)->kind;
    if (kind == BINARY_UNKNOWN && !was_interrupted)
        return false;
    bool has_tables = kind == BINARY_FILE || kind == BINARY_VDSO;
    walk->rule = has_tables ? rule_cache_get(&unwinder->rules, where, !was_interrupted)
                            : (struct rule){.kind = RULE_NONE};
    /* A handler or a fiber returns to the start of this code; no call precedes it. */
    if ((walk->rule.kind == RULE_SIGNAL || walk->rule.kind == RULE_PLANTED) && !was_interrupted)
        where.address++;
    walk->was_interrupted = was_interrupted;
    walk->frames[walk->depth++] = where;
    return true;
}

#endif
