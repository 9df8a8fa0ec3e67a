/* What the unwinder must know about the processor that it runs on. */
#ifndef SHIKARI_RECORD_UNWIND_ARCH_H
#define SHIKARI_RECORD_UNWIND_ARCH_H

#include "shikari/record/unwind/state.h"

#include <elf.h>

/* TRACKED_REGISTERS are those that a rule can restore: the column of the return address first,
 * then the frame pointer, then the others that a callee must preserve. */
#if defined(__x86_64__)
#define ARCH_MACHINE EM_X86_64
#define TRACKED_REGISTERS 16, 6, 3, 12, 13, 14, 15
#define PRESERVED_REGISTERS UINT64_C(0xf048)
#define RETURN_ADDRESS_MASK UINT64_MAX
enum {
    RETURN_COLUMN = UNWIND_PC,
    TRACKED_COUNT = 7,
    CALL_PUSHES = 8, /* bytes that a call instruction puts on the stack */
};
#else
#define ARCH_MACHINE EM_AARCH64
#define TRACKED_REGISTERS 30, 29, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28
#define PRESERVED_REGISTERS UINT64_C(0x3ff80000)
/* Pointer authentication keeps its signature above the 48 bits of an address. */
#define RETURN_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)
enum {
    RETURN_COLUMN = UNWIND_LR,
    TRACKED_COUNT = 12,
    CALL_PUSHES = 0,
};
#endif

enum {
    TRACKED_RETURN = 0,
    TRACKED_FP = 1,
};

/* Whether `where` is in the code to which a signal handler returns, or just before it. */
bool arch_is_signal_return(struct code_address where);

/* Whether the instruction whose last byte is at `where` can be a call. */
bool arch_ends_call(struct code_address where);

/* Whether that instruction is a direct call of `function`. */
bool arch_calls(struct code_address where, struct code_address function);

/* Replaces the registers by those that the kernel saved in the signal frame at their stack
 * pointer. Fails if the frame is not in the copy. */
bool arch_leave_signal_frame(struct registers *registers, const struct stack_copy *stack);

#endif
