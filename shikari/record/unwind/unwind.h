/* Turns a thread's registers and a copy of its stack into the calls that led there. */
#ifndef SHIKARI_RECORD_UNWIND_UNWIND_H
#define SHIKARI_RECORD_UNWIND_UNWIND_H

#include "shikari/symbols/spaces.h"

/* Registers go by their DWARF numbers.
 * x86-64: rax rdx rcx rbx rsi rdi rbp rsp r8..r15 rip.  arm64: x0..x30 sp pc. */
#if defined(__x86_64__)
enum {
    UNWIND_FP = 6,
    UNWIND_SP = 7,
    UNWIND_PC = 16,
    UNWIND_REGISTERS = 17
};
#else
enum {
    UNWIND_FP = 29,
    UNWIND_LR = 30,
    UNWIND_SP = 31,
    UNWIND_PC = 32,
    UNWIND_REGISTERS = 33
};
#endif

struct unwind_input {
    uint32_t pid;
    /* UNWIND_REGISTERS user-mode values, or NULL (as for a 32-bit process) to use `chain` alone. */
    const uint64_t *registers;
    const void *stack; /* the bytes from the stack pointer up; any alignment */
    size_t stack_size; /* those that the kernel really copied */
    /* The user part of the kernel's frame-pointer chain, starting with the program counter and
     * without context markers. It carries on where the copy ends. May be empty. */
    const uint64_t *chain;
    size_t chain_length;
    const struct unwind_runtime *runtime; /* NULL, or see runtime.h */
};

/* Why the walk ended. All but the first leave a cut stack. */
enum unwind_end {
    UNWIND_ROOT,      /* it reached the thread's first function */
    UNWIND_COPY_ENDS, /* the stack is deeper than the copy */
    UNWIND_NO_RULE,   /* code with neither unwind tables nor a frame pointer */
    UNWIND_TOO_DEEP,  /* more frames than `capacity` */
};

struct unwind_result {
    size_t depth;
    enum unwind_end end;
};

struct unwinder;

/* `spaces` must outlive the result. */
struct unwinder *unwinder_new(struct spaces *spaces);
void unwinder_free(struct unwinder *unwinder);

/* Fills `frames`, leaf first. A caller's address is one less than its return address, so that it
 * lies inside the call instruction: store and name every frame as it is. */
struct unwind_result unwind_stack(struct unwinder *unwinder, const struct unwind_input *input,
                                  struct code_address *frames, size_t capacity);

#endif
