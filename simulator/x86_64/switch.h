/* The routines of switch.S, and the C functions that they call.
 *
 * The simulator's C code is built to use no vector register, so only the general registers and the
 * flags change hands. It runs on a stack of its own, and never writes to the program's red zone. */
#ifndef SIMULATOR_X86_64_SWITCH_H
#define SIMULATOR_X86_64_SWITCH_H

#include "simulator/x86_64/thread.h"

#pragma GCC visibility push(hidden)

/* ---- Between translated code and the dispatcher. ---- */

/* Jumped to with all registers the program's. Saves them, and runs what dispatch() returns. */
void enter_dispatcher(void);
const uint8_t *dispatch(struct thread *thread);

/* The same from an indirect branch that found no target, with RAX and RCX spilled. */
void missed_target(void);

/* The same from the thread's saved state. The caller's frames are given up. */
_Noreturn void run_dispatcher(void);

/* Keeps every register but the flags, and calls report_access(). */
void call_model(void);
void report_access(struct thread *thread, uint64_t address, uint32_t description);

/* ---- In and out of the simulator. ---- */

/* The dispatcher never translates these two, but does what they stand for. */
bool simulator_pause(void);
void simulator_resume(void);

/* The two halves of a resume: on the program's stack, and then on the simulator's. */
struct thread *prepare_resume(void);
_Noreturn void finish_resume(struct thread *thread);

/* What run_native() pops. It ends at the program's red zone. */
struct native_frame {
    uint64_t signal_mask;
    uint64_t registers[REGISTERS - 1]; /* all but RSP */
    uint64_t flags, pc;
};

_Noreturn void run_native(struct thread *thread, const struct native_frame *frame);

/* ---- System calls and signals. ---- */

/* As system_call(), but returns CALL_NOT_MADE if a signal is pending. A signal that arrives inside
 * the window, where the kernel also puts a call that it would restart, must move the thread to
 * call_not_made. */
int64_t interruptible_call(int64_t number, int64_t a, int64_t b, int64_t c, int64_t d, int64_t e,
                           int64_t f);
void call_window_start(void);
void call_window_end(void);
void call_not_made(void);

/* As system_call(), for a clone that shares memory. The child calls start_child() with the word at
 * its stack pointer. */
int64_t clone_onto_new_stack(int64_t number, int64_t a, int64_t b, int64_t c, int64_t d, int64_t e,
                             int64_t f);
_Noreturn void start_child(struct thread *thread);

/* Goes on to the program's own handler unless take_signal() returns true. */
void signal_entry(void);
bool take_signal(int number, siginfo_t *info, ucontext_t *context, uint64_t handler);

_Noreturn void return_from_signal(ucontext_t *context);

#pragma GCC visibility pop

#endif
