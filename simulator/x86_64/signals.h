/* Takes signals from the kernel, and holds them until the program's state is whole.
 *
 * A fault is traced back to the program's instruction at once. Any other signal lets the thread run
 * on to the dispatcher, which is never further off than the next loop, indirect branch or system
 * call. Further signals wait in the kernel meanwhile. signal_frame.h then calls the handler. */
#ifndef SIMULATOR_X86_64_SIGNALS_H
#define SIMULATOR_X86_64_SIGNALS_H

#include "simulator/x86_64/thread.h"

#define ALL_SIGNALS (~UINT64_C(0))

/* The index in a context's `gregs` of each register. */
extern const uint8_t context_index[REGISTERS];

/* The kernel's mask is the first word of the C library's. */
static inline uint64_t *context_mask(ucontext_t *context)
{
    return (uint64_t *)(void *)&context->uc_sigmask;
}

/* Blocks all signals, and gives the program's mask. Returns false if one is pending: the dispatcher
 * must deliver it first, which also unblocks them. */
bool signals_block(const struct thread *thread, uint64_t *mask);

#endif
