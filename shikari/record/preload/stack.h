/* The calling thread's stack. */
#ifndef SHIKARI_RECORD_PRELOAD_STACK_H
#define SHIKARI_RECORD_PRELOAD_STACK_H

#include <stdbool.h>
#include <stdint.h>

#include "shikari/record/preload/frame_rule.h"
#include "shikari/record/preload/readable.h"
#include "shikari/record/preload/unloads.h"

/* A frame of the program, at the moment that it called into this library. */
struct caller {
    uint64_t pc, sp, fp;
};

/* Use it in the exported function itself. */
#define CALLER()                                                                                   \
    ((struct caller){(uint64_t)__builtin_return_address(0), CALLER_SP(),                           \
                     *(const uint64_t *)__builtin_frame_address(0)})

/* Says whether a return address lies in a function that only passes a call on. */
typedef bool (*wrapper_test)(uint64_t return_address);

/* Returns the key of the stack from `caller` up, never 0, after sending the stack if it is new.
 * Innermost frames that pass `is_wrapper`, which may be NULL, are left out. Call it inside a
 * channel bracket. */
uint64_t stack_send(const struct caller *caller, wrapper_test is_wrapper);

/* Whether one of the innermost few frames lies in `code`. It needs no bracket, and keeps errno. */
bool stack_passes(const struct caller *caller, struct address_range code);

static inline uint64_t frame_address(struct frame_rule rule, const struct caller *frame)
{
    return (rule.kind == FRAME_FROM_SP ? frame->sp : frame->fp) + rule.offset;
}

/* The stack pointer before the call that made the caller's own frame, or 0 if it is not known. */
static inline uint64_t stack_frame_address(const struct caller *caller)
{
    const struct frame_rule rule = frame_rule_find(caller->pc, unload_count);

    return rule.kind <= FRAME_FROM_FP ? frame_address(rule, caller) : 0;
}

/* Only x86-64 always puts the frame record at the top of a frame. On arm64 the exported function's
 * own rule says where its frame ends. */
#if defined(__x86_64__)
#define CALLER_SP() ((uint64_t)__builtin_frame_address(0) + 16)
#else
#define CALLER_SP()                                                                                \
    __extension__({                                                                                \
        struct caller own = {.fp = (uint64_t)__builtin_frame_address(0)};                          \
        __asm__ volatile("adr %0, . + 4; mov %1, sp" : "=r"(own.pc), "=r"(own.sp) : "r"(own.fp));  \
        stack_frame_address(&own);                                                                 \
    })
#endif

#endif
