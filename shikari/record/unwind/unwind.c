#include "shikari/record/unwind/unwind.h"

#include "shikari/record/unwind/chain.h"
#include "shikari/record/unwind/runtime.h"
#include "shikari/record/unwind/trampoline.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/c_library.h"
#include "shikari/symbols/contents.h"

#include <stdlib.h>

enum {
    MAX_SCANNED_WORDS = 64,
    MAX_REALIGNED_WORDS = 1024, /* of a frame whose address is kept in the red zone */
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

/* What a mere frame pointer leads to may be any word, and not a fiber's planted return address. */
static enum unwind_end end_at_planted(const struct walk *walk, uint8_t previous_rule)
{
    const char *path = binary_identity(walk->frames[walk->depth - 1].binary)->path;
    return previous_rule != RULE_NONE || is_c_library(path) ? UNWIND_ROOT : UNWIND_NO_RULE;
}

static enum step take_step(struct walk *walk, bool was_interrupted)
{
    const struct unwind_runtime *runtime = walk->input->runtime;
    if (!runtime || walk->rule.kind != RULE_NONE || walk_kind(walk) != BINARY_JIT)
        return rule_follow(&walk->rule, &walk->registers, &walk->stack);
    /* One place is kept for the native caller. */
    struct runtime_walk part = {.registers = &walk->registers,
                                .stack = &walk->stack,
                                .was_interrupted = was_interrupted,
                                .frames = walk->frames + walk->depth - 1,
                                .depth = 1,
                                .capacity = walk->capacity - walk->depth};
    enum step step = runtime->follow(runtime->self, &part);
    walk->depth += part.depth - 1;
    return step;
}

static enum unwind_end follow_rules(struct walk *walk)
{
    bool was_interrupted = walk->depth == 1;
    for (uint8_t previous = 0;;) {
        if (walk->rule.kind == RULE_ROOT || ends_frame_chain(walk, previous))
            return UNWIND_ROOT;
        if (walk->rule.kind == RULE_PLANTED)
            return end_at_planted(walk, previous);
        if (walk->depth == walk->capacity)
            return UNWIND_TOO_DEEP;
        if (walk->rule.kind == RULE_NONE)
            trampoline_recognize(walk);
        previous = walk->rule.kind;
        enum step step = take_step(walk, was_interrupted);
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
        was_interrupted = previous != RULE_SIMPLE && rule_leaves_signal(&walk->rule);
        /* Threads and coroutines are given a null return address to start with. */
        if (pc == 0 && !was_interrupted)
            return previous == RULE_NONE ? UNWIND_NO_RULE : UNWIND_ROOT;
        if (!walk_add(walk, pc, was_interrupted))
            return UNWIND_NO_RULE;
    }
}

/* Adds a caller that was guessed. It must be one that makes a call, from a function with a table.
 */
static bool add_guessed(struct walk *trial, uint64_t return_address)
{
    return walk_add(trial, return_address & RETURN_ADDRESS_MASK, false) &&
           trial->rule.kind == RULE_SIMPLE && arch_ends_call(trial->frames[trial->depth - 1]);
}

/* A guess is kept only if the tables lead from it to the root. */
static bool keep_if_whole(struct walk *walk, struct walk *trial)
{
    if (follow_rules(trial) != UNWIND_ROOT ||
        (trial->rule.kind != RULE_ROOT && trial->rule.kind != RULE_PLANTED))
        return false;
    *walk = *trial;
    return true;
}

/* Supposes that the last frame returns to `return_address` with the stack pointer at `sp`. */
static bool try_guess(struct walk *walk, uint64_t return_address, uint64_t sp)
{
    struct walk trial = *walk;
    if (!add_guessed(&trial, return_address))
        return false;
    trial.registers.known &= PRESERVED_REGISTERS;
    register_set(&trial.registers, UNWIND_SP, sp);
    return keep_if_whole(walk, &trial);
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

/* Supposes that the leaf's rule would find `word` in the red zone. If `callee` is not NULL, the
 * caller must call it directly. */
static bool try_red_zone_word(struct walk *walk, uint64_t word, const struct code_address *callee)
{
    if (word - walk->stack.start >= walk->stack.size || word % WORD)
        return false;
    struct walk trial = *walk;
    return rule_follow_supposing(&walk->rule, &trial.registers, &walk->stack, word) == STEP_DONE &&
           add_guessed(&trial, trial.registers.value[UNWIND_PC]) &&
           (!callee || arch_calls(trial.frames[1], *callee)) && keep_if_whole(walk, &trial);
}

/* Assembly code that realigns its stack, such as OpenSSL's, keeps the old stack pointer in the red
 * zone, which the kernel does not copy. It mostly has it in its frame too. Failing that, each slot
 * is tried, but with more care, since the frame may hold return addresses of earlier calls. */
static bool guess_red_zone(struct walk *walk)
{
    const uint64_t sp = walk->stack.start;
    uint64_t word;
    for (size_t i = 0; i < MAX_REALIGNED_WORDS && stack_read(&walk->stack, sp + i * WORD, &word);
         i++)
        if (try_red_zone_word(walk, word, NULL))
            return true;
    struct eh_entry entry;
    if (!binary_eh_entry(walk->frames->binary, walk->frames->address, &entry))
        return false;
    const struct code_address function = {walk->frames->binary, entry.start};
    for (size_t i = 0; i < MAX_REALIGNED_WORDS; i++)
        if (try_red_zone_word(walk, sp + i * WORD, &function))
            return true;
    return false;
}

static bool reads_red_zone(const struct walk *walk)
{
    struct registers registers = walk->registers;
    return rule_follow(&walk->rule, &registers, &walk->stack) == STEP_RED_ZONE;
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
    if (walk->rule.kind == RULE_GENERAL && walk->capacity > 1 && reads_red_zone(walk))
        return guess_red_zone(walk) ? UNWIND_ROOT : UNWIND_NO_RULE;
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
    walk.space_version = space_version(walk.space);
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
