/* Does for the program what the kernel does around a handler, with the program's own registers and
 * alternate stack. The frames are the kernel's kind, so native code can return from one too. */
#ifndef SIMULATOR_X86_64_SIGNAL_FRAME_H
#define SIMULATOR_X86_64_SIGNAL_FRAME_H

#include "simulator/x86_64/thread.h"

/* Builds a frame for each pending signal, and points the thread at the handler. */
void signal_frame_deliver(struct thread *thread);

/* rt_sigreturn(2), with signals blocked. */
_Noreturn void signal_frame_return(struct thread *thread);

/* sigaltstack(2). */
int64_t signal_frame_change_stack(struct thread *thread, uint64_t new_stack, uint64_t old_stack);

#endif
