/* A frame that has made a Java call has a known layout. The innermost may be half built or half
 * removed, so each likely caller of it is tried, and one is kept if the frames lead from it to the
 * stub through which Java was entered. */
#include "shikari/record/java/frames.h"

#include "shikari/record/java/compiled_frame.h"
#include "shikari/record/java/positions.h"

enum {
    /* In the interpreter: RAX holds the return address while a frame is being built, RBX the method
     * then, and R13 first the caller's stack pointer and later the address of the bytecode. */
    RAX = 0,
    RBX = 3,
    R13 = 13,
    /* Bytes below the frame pointer of an interpreted frame. */
    CALLERS_SP = 1 * WORD,
    METHOD = 3 * WORD,
    BYTECODE = 8 * WORD,
    FIXED_PART = 9 * WORD,

    MOST_LOCALS_BYTES = 16 * 1024,
    MOST_SCANNED_BYTES = 4096, /* a stub may save all vector registers */
    CONVINCING_DEPTH = 8,      /* of a walk that the copy's end cuts short */
};

/* A program counter of 0 stands for a frame that lies beyond the copy. */
struct frame_state {
    uint64_t pc, sp, fp;
};

struct java_walk {
    struct jvm *jvm;
    struct runtime_walk *out;
    struct frame_state last;
    enum step end;
};

static uint64_t word_at(const struct java_walk *walk, uint64_t address)
{
    uint64_t word = 0;

    stack_read(walk->out->stack, address, &word);
    return word;
}

/* The caller whose return address lies at `slot`, with its frame pointer saved just below. */
static struct frame_state caller_at(const struct java_walk *walk, uint64_t slot)
{
    return (struct frame_state){word_at(walk, slot), slot + WORD, word_at(walk, slot - WORD)};
}

static struct frame_state caller_of_interpreted(const struct java_walk *walk, uint64_t fp)
{
    struct frame_state caller = caller_at(walk, fp + WORD);

    /* The interpreter has lengthened a compiled caller's frame, to hold the locals. */
    if (caller.pc)
        caller.sp = word_at(walk, fp - CALLERS_SP);
    return caller;
}

static struct frame_state caller_of(const struct java_walk *walk, const struct jvm_code *code,
                                    struct frame_state frame)
{
    if (code->kind == JVM_INTERPRETER)
        return caller_of_interpreted(walk, frame.fp);
    if (code->kind == JVM_NATIVE_LEAF)
        return (struct frame_state){word_at(walk, frame.sp), frame.sp + WORD, frame.fp};
    if (code->kind == JVM_ENTRY || !code->about.frame_bytes)
        return caller_at(walk, frame.fp + WORD);
    return caller_at(walk, frame.sp + code->about.frame_bytes - WORD);
}

static const struct method *method_of_frame(const struct java_walk *walk, struct frame_state frame)
{
    if (frame.fp < frame.sp || frame.fp - frame.sp < FIXED_PART)
        return NULL;
    return jvm_method_at(walk->jvm, word_at(walk, frame.fp - METHOD));
}

static bool is_bytecode_of(const struct method *method, uint64_t address)
{
    return method && address - method->about.bytecodes < method->about.bytecode_size;
}

static uint64_t position_of_bytecode(struct jvm *jvm, const struct method *method, uint64_t address)
{
    return position_in_method(
        jvm, method,
        is_bytecode_of(method, address) ? (int32_t)(address - method->about.bytecodes) : -1);
}

static uint64_t position_of_frame(const struct java_walk *walk, struct jvm_code *code,
                                  struct frame_state frame, uint64_t address)
{
    const struct method *method =
        code && code->kind == JVM_INTERPRETER ? method_of_frame(walk, frame) : NULL;

    return method ? position_of_bytecode(walk->jvm, method, word_at(walk, frame.fp - BYTECODE))
                  : position_in_code(walk->jvm, code, address);
}

static bool is_beyond_copy(const struct java_walk *walk, struct frame_state frame)
{
    const struct stack_copy *stack = walk->out->stack;

    return !frame.pc && frame.sp - stack->start > stack->size &&
           frame.sp - stack->start - stack->size <= MOST_LOCALS_BYTES;
}

/* Adds `frame` and its callers. `callee` is the kind of code that returns to it. STEP_AT_ROOT
 * means that the rest of the stack is in the heap. */
static enum step add_callers(struct java_walk *walk, enum jvm_code_kind callee,
                             struct frame_state frame)
{
    struct runtime_walk *out = walk->out;

    for (;;) {
        if (is_beyond_copy(walk, frame))
            return STEP_OFF_STACK;
        if (!frame.pc || frame.sp <= walk->last.sp - (out->depth == 1) ||
            out->depth == out->capacity)
            return STEP_FAILED;
        walk->last = frame;
        if (callee == JVM_ENTRY || callee == JVM_NATIVE_LEAF)
            return STEP_DONE;
        struct jvm_code *code = jvm_code_at(walk->jvm, frame.pc - 1);
        if (!code)
            return STEP_FAILED;
        if (code->kind == JVM_THAW)
            return STEP_AT_ROOT;
        out->frames[out->depth++] = (struct code_address){
            out->frames->binary, position_of_frame(walk, code, frame, frame.pc - 1)};
        callee = code->kind;
        frame = caller_of(walk, code, frame);
    }
}

static bool could_be_caller(struct java_walk *walk, struct frame_state frame)
{
    const struct jvm_code *code = frame.pc ? jvm_code_at(walk->jvm, frame.pc - 1) : NULL;

    if (code && code->kind == JVM_COMPILED)
        return compiled_follows_call(code, frame.pc - code->about.start);
    if (code && code->kind == JVM_INTERPRETER)
        return !(walk->jvm->ready.abilities & JAVA_KNOWS_BYTECODES) || method_of_frame(walk, frame);
    return code;
}

/* Supposes that the innermost frame is at `position` and returns to `caller`. */
static bool try_walk(struct java_walk *walk, uint64_t position, struct frame_state caller)
{
    const struct frame_state first = walk->last;

    walk->out->frames->address = position;
    walk->end = add_callers(walk, JVM_STUB, caller);
    if (walk->end == STEP_DONE || walk->end == STEP_AT_ROOT ||
        (walk->end == STEP_OFF_STACK && walk->out->depth >= CONVINCING_DEPTH))
        return true;
    walk->out->depth = 1;
    walk->last = first;
    return false;
}

/* The same for a mere guess. A true return address follows no call if its method is about to be
 * deoptimized, or stands at a safepoint. */
static bool try_caller(struct java_walk *walk, uint64_t position, struct frame_state caller)
{
    return could_be_caller(walk, caller) && try_walk(walk, position, caller);
}

/* Supposes a return address at `slot`, and that the frame pointer is still the caller's. */
static bool try_frameless(struct java_walk *walk, uint64_t position, uint64_t slot)
{
    return try_caller(walk, position,
                      (struct frame_state){word_at(walk, slot), slot + WORD, walk->last.fp});
}

static bool scan(struct java_walk *walk, uint64_t position, uint64_t from)
{
    for (uint64_t slot = from; slot - from < MOST_SCANNED_BYTES; slot += WORD)
        if (try_caller(walk, position, caller_at(walk, slot)) ||
            try_frameless(walk, position, slot))
            return true;
    return false;
}

static uint64_t register_value(const struct java_walk *walk, unsigned number)
{
    return walk->out->was_interrupted ? walk->out->registers->value[number] : 0;
}

static bool is_near_top(const struct java_walk *walk, uint64_t address)
{
    return address - walk->last.sp < MOST_LOCALS_BYTES;
}

/* On the way into an interpreted method, the arguments and locals are put below the caller's frame
 * while the return address moves about. */
static bool try_entering(struct java_walk *walk, uint64_t position)
{
    const struct frame_state frame = walk->last;
    const uint64_t callers_sp = register_value(walk, R13);
    const uint64_t returns[] = {word_at(walk, frame.sp), register_value(walk, RAX),
                                word_at(walk, frame.sp + WORD)};

    for (size_t i = 0; i < HPCI_COUNT_OF(returns) && is_near_top(walk, callers_sp); i++)
        if (try_caller(walk, position, (struct frame_state){returns[i], callers_sp, frame.fp}))
            return true;
    return false;
}

/* The frame pointer has been set, but the slots below it are not all filled. */
static bool try_half_built(struct java_walk *walk, uint64_t position)
{
    const struct frame_state frame = walk->last;
    struct frame_state caller = caller_of_interpreted(walk, frame.fp);

    if (frame.fp == frame.sp)
        caller.sp = register_value(walk, R13);
    return frame.fp - frame.sp < FIXED_PART && caller.sp > frame.fp &&
           is_near_top(walk, caller.sp) && try_caller(walk, position, caller);
}

/* The frame is gone, RBX holds the caller's stack pointer, and the return address goes to R13. */
static bool try_leaving(struct java_walk *walk, uint64_t position)
{
    const struct frame_state frame = walk->last;
    const uint64_t sp = register_value(walk, RBX);

    return is_near_top(walk, sp) &&
           (try_caller(walk, position,
                       (struct frame_state){register_value(walk, R13), sp, frame.fp}) ||
            try_caller(walk, position,
                       (struct frame_state){word_at(walk, frame.sp), sp, frame.fp}));
}

static bool guess_interpreted(struct java_walk *walk, struct jvm_code *code, uint64_t *position)
{
    const struct frame_state frame = walk->last;
    const struct method *method = method_of_frame(walk, frame);
    const struct method *callee = jvm_method_at(walk->jvm, register_value(walk, RBX));
    const uint64_t unknown = position_in_code(walk->jvm, code, frame.pc);
    const uint64_t entry = callee ? position_in_method(walk->jvm, callee, -1) : unknown;

    if (is_bytecode_of(method, register_value(walk, R13)))
        *position = position_of_bytecode(walk->jvm, method, register_value(walk, R13));
    else if (try_half_built(walk, entry) || (callee && try_entering(walk, entry)) ||
             try_leaving(walk, unknown))
        return true;
    return try_caller(walk, *position, caller_of_interpreted(walk, frame.fp)) ||
           (!method && try_entering(walk, unknown));
}

/* Slow paths within a method push registers, and a few stubs at its end run without its frame. */
static bool guess_compiled(struct java_walk *walk, const struct jvm_code *code, uint64_t position)
{
    const uint64_t sp = walk->last.sp;
    const struct compiled_frame frame =
        walk->out->was_interrupted ? compiled_frame_at(code, walk->last.pc - code->about.start)
                                   : (struct compiled_frame){code->about.frame_bytes - WORD, true};
    const uint64_t slot = sp + frame.return_offset;

    if (frame.has_saved_fp ? try_walk(walk, position, caller_at(walk, slot))
                           : try_frameless(walk, position, slot))
        return true;
    /* Failing frames further out are no reason to doubt this one. */
    if (could_be_caller(walk, caller_at(walk, slot)))
        return false;
    return (walk->out->was_interrupted &&
            (try_frameless(walk, position, sp) ||
             try_caller(walk, position, caller_at(walk, sp + WORD)))) ||
           scan(walk, position, slot);
}

static bool guess_stub(struct java_walk *walk, const struct jvm_code *code, uint64_t position)
{
    const struct frame_state frame = walk->last;

    if (walk->out->was_interrupted &&
        (try_frameless(walk, position, frame.sp) ||
         (word_at(walk, frame.sp) == frame.fp && try_frameless(walk, position, frame.sp + WORD))))
        return true;
    if (code->about.frame_bytes && try_walk(walk, position, caller_of(walk, code, frame)))
        return true;
    return try_entering(walk, position) ||
           (frame.fp - frame.sp < MOST_SCANNED_BYTES &&
            try_caller(walk, position, caller_at(walk, frame.fp + WORD))) ||
           scan(walk, position, frame.sp);
}

static bool guess(struct java_walk *walk, struct jvm_code *code, uint64_t *position)
{
    if (code->kind == JVM_INTERPRETER)
        return guess_interpreted(walk, code, position);
    if (code->kind == JVM_COMPILED)
        return guess_compiled(walk, code, *position);
    return (code->kind == JVM_STUB || code->kind == JVM_THAW) && guess_stub(walk, code, *position);
}

enum step java_follow_frames(void *jvm, struct runtime_walk *out)
{
    struct registers *registers = out->registers;
    const struct frame_state first = {registers->value[UNWIND_PC], registers->value[UNWIND_SP],
                                      registers->value[UNWIND_FP]};
    struct java_walk walk = {.jvm = jvm, .out = out, .last = first};
    const uint64_t address = first.pc - !out->was_interrupted;
    struct jvm_code *code = jvm_code_at(jvm, address);
    uint64_t position = position_of_frame(&walk, code, first, address);

    if (!code || !guess(&walk, code, &position)) {
        out->frames->address = position;
        walk.end =
            code ? add_callers(&walk, code->kind, caller_of(&walk, code, first)) : STEP_FAILED;
    }
    registers->known = 0;
    register_set(registers, UNWIND_PC, walk.last.pc);
    register_set(registers, UNWIND_SP, walk.last.sp);
    register_set(registers, UNWIND_FP, walk.last.fp);
    return walk.end;
}
