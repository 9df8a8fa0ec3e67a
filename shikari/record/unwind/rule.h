/* Makes rules, and follows them. */
#ifndef SHIKARI_RECORD_UNWIND_RULE_H
#define SHIKARI_RECORD_UNWIND_RULE_H

#include "shikari/record/unwind/row.h"

enum step {
    STEP_DONE,
    STEP_AT_ROOT,
    STEP_OFF_STACK,
    STEP_RED_ZONE, /* the rule reads a word just below the stack pointer, where the copy begins */
    STEP_FAILED,
};

/* Decodes the binary's tables, which takes as long as following dozens of rules. With
 * `is_caller`, the address is one less than a return address. */
struct rule rule_make(struct code_address where, bool is_caller);
/* The same by libdw alone. */
struct rule rule_from_libdw(struct code_address where);
void rule_release(struct rule *rule);

/* Turns a frame's registers into its caller's; a step that is not done leaves them alone. A
 * RULE_NONE is taken to have a frame pointer. */
enum step rule_follow(const struct rule *rule, struct registers *registers,
                      const struct stack_copy *stack);

/* After STEP_RED_ZONE: the same, supposing that the missing word is `word`. */
enum step rule_follow_supposing(const struct rule *rule, struct registers *registers,
                                const struct stack_copy *stack, uint64_t word);

/* Whether the caller was interrupted, so that its address is exact and follows no call. */
bool rule_leaves_signal(const struct rule *rule);

/* Whether the frame pointer leads to the function's own return address. */
bool rule_has_frame_pointer(const struct rule *rule);

#endif
