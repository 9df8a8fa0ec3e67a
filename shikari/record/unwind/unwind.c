#include "shikari/record/unwind/unwind.h"

#include "shikari/record/unwind/chain.h"
#include "shikari/store/memory.h"

#include <stdlib.h>

enum {
    MAX_SCANNED_WORDS = 64,
    PREFETCHED_BYTES = 1024,
    MAX_STACK_BYTES = 64 << 20, /* a frame pointer further away than this is something else */
};

struct unwinder *unwinder_new(struct spaces *spaces)
{
    struct unwinder *unwinder = NEW_ARRAY(struct unwinder, 1);
    unwinder->spaces = spaces;
    return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
    if (!unwinder)
        return;
    rule_cache_free(&unwinder->rules);
    free(unwinder);
}

/* A chain of frame pointers ends in a null one. That says nothing where the code may be using the
 * register for something else, so it must have come out of a frame record. */
static bool ends_frame_chain(const struct walk *walk, uint8_t previous_rule)
{
    return walk->rule.kind == RULE_NONE && previous_rule == RULE_NONE &&
           walk->registers.value[UNWIND_FP] == 0 && walk_kind(walk) == BINARY_FILE;
}

static enum unwind_end follow_rules(struct walk *walk)
{
    for (uint8_t previous = 0;;) {
        if (walk->rule.kind == RULE_ROOT || ends_frame_chain(walk, previous))
            return UNWIND_ROOT;
        if (walk->depth == walk->capacity)
            return UNWIND_TOO_DEEP;
        previous = walk->rule.kind;
        enum step step = rule_follow(&walk->rule, &walk->registers, &walk->stack);
        if (step == STEP_OFF_STACK) {
            enum unwind_end end = chain_continue(walk);
            bool has_no_table =
                end == UNWIND_COPY_ENDS && previous == RULE_NONE &&
                walk->registers.value[UNWIND_FP] - walk->stack.start > MAX_STACK_BYTES;
            return has_no_table ? UNWIND_NO_RULE : end;
        }
        if (step != STEP_DONE)
            return UNWIND_NO_RULE;
        walk->unwinder->last_frames[walk->depth % REMEMBERED_FRAMES] =
            walk->registers.value[UNWIND_SP];
        uint64_t pc = walk->registers.value[UNWIND_PC];
        bool was_interrupted = previous != RULE_SIMPLE && rule_leaves_signal(&walk->rule);
        /* Threads and coroutines are given a null return address to start with. */
        if (pc == 0 && !was_interrupted)
            return previous == RULE_NONE ? UNWIND_NO_RULE : UNWIND_ROOT;
        if (!walk_add(walk, pc, was_interrupted))
            return UNWIND_NO_RULE;
    }
}

/* Supposes that the last frame returns to `return_address` with the stack pointer at `sp`. The
 * guess is kept only if a call precedes that address and the tables lead from it to the root. */
static bool try_guess(struct walk *walk, uint64_t return_address, uint64_t sp)
{
    struct walk trial = *walk;
    if (!walk_add(&trial, return_address & RETURN_ADDRESS_MASK, false) ||
        trial.rule.kind != RULE_SIMPLE || !arch_ends_call(trial.frames[trial.depth - 1]))
        return false;
    trial.registers.known &= PRESERVED_REGISTERS;
    register_set(&trial.registers, UNWIND_SP, sp);
    if (follow_rules(&trial) != UNWIND_ROOT || trial.rule.kind != RULE_ROOT)
        return false;
    *walk = trial;
    return true;
}

static bool guess_from_stack(struct walk *walk, size_t first_word, size_t last_word)
{
    uint64_t sp = walk->registers.value[UNWIND_SP];
    uint64_t word;
    for (size_t i = first_word; i < last_word; i++)
        if (stack_read(&walk->stack, sp + i * sizeof word, &word) &&
            try_guess(walk, word, sp + (i + 1) * sizeof word))
            return true;
    return false;
}

/* Supposes that the leaf has made no frame. */
static bool guess_frameless(struct walk *walk)
{
    if (CALL_PUSHES > 0)
        return guess_from_stack(walk, 0, 1);
    return try_guess(walk, walk->registers.value[RETURN_COLUMN], walk->registers.value[UNWIND_SP]);
}

/* Start-up code and hand-written assembly often have neither a table nor a frame pointer. */
static enum unwind_end follow_undescribed_leaf(struct walk *walk)
{
    if (guess_frameless(walk))
        return UNWIND_ROOT;
    struct walk scanned = *walk;
    enum unwind_end end = follow_rules(walk);
    /* A scan writes over the frames, so it is for when the frame pointer gave none. */
    if (walk->depth > 1 || !guess_from_stack(&scanned, CALL_PUSHES != 0, MAX_SCANNED_WORDS))
        return end;
    *walk = scanned;
    return UNWIND_ROOT;
}

/* Another CPU wrote the copy, and each step waits for the one before. Fetch at once the lines that
 * are likely to be read: the top of the stack, and where the last samples had their frames. */
static void prefetch(const struct walk *walk)
{
    const struct stack_copy *stack = &walk->stack;
    for (uint64_t offset = 0; offset < PREFETCHED_BYTES && offset < stack->size; offset += 64)
        __builtin_prefetch(stack->bytes + offset);
    for (size_t i = 0; i < REMEMBERED_FRAMES; i++) {
        uint64_t offset = walk->unwinder->last_frames[i] - WORD - stack->start;
        if (offset < stack->size && offset >= PREFETCHED_BYTES) {
            __builtin_prefetch(stack->bytes + offset);
            __builtin_prefetch(stack->bytes + offset - (TRACKED_COUNT - 1) * (size_t)WORD);
        }
    }
}

static enum unwind_end follow_registers(struct walk *walk)
{
    const struct unwind_input *input = walk->input;
    memcpy(walk->registers.value, input->registers, sizeof walk->registers.value);
    walk->registers.known = REGISTER_BIT(UNWIND_REGISTERS) - 1;
    walk->stack = (struct stack_copy){
        .bytes = input->stack, .start = input->registers[UNWIND_SP], .size = input->stack_size};
    prefetch(walk);
    walk_add(walk, input->registers[UNWIND_PC], true);
    if (walk->rule.kind == RULE_NONE && walk->capacity > 1 &&
        (walk_kind(walk) == BINARY_FILE || walk_kind(walk) == BINARY_VDSO))
        return follow_undescribed_leaf(walk);
    return follow_rules(walk);
}

struct unwind_result unwind_stack(struct unwinder *unwinder, const struct unwind_input *input,
                                  struct code_address *frames, size_t capacity)
{
    struct walk walk = {.unwinder = unwinder,
                        .input = input,
                        .space = spaces_find(unwinder->spaces, input->pid),
                        .frames = frames,
                        .capacity = capacity};
    enum unwind_end end = capacity ? UNWIND_NO_RULE : UNWIND_TOO_DEEP;
    if (capacity && input->registers) {
        end = follow_registers(&walk);
    } else if (capacity && input->chain_length) {
        walk_add(&walk, input->chain[0], true);
        end = chain_continue(&walk);
    }
    if (walk.rule.kind == RULE_ROOT)
        chain_learn_tail(&walk);
    return (struct unwind_result){walk.depth, end};
}
