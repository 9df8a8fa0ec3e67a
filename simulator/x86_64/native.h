/* Leaving the simulator, and coming back. */
#ifndef SIMULATOR_X86_64_NATIVE_H
#define SIMULATOR_X86_64_NATIVE_H

#include "simulator/x86_64/thread.h"

/* Goes on natively from the thread's saved state. It returns only if a signal is pending. */
void leave(struct thread *thread);

/* The same, at an instruction that cannot be simulated. If it only faults, as an invalid one does,
 * the handler brings the thread back and withdraws the problem. */
void leave_because(struct thread *thread, enum hpci_simulator_problem problem);

/* As leave(), with signals blocked and none pending. */
_Noreturn void leave_with_mask(struct thread *thread, uint64_t signal_mask);

/* Starts to simulate from the thread's saved state, on its own stack, with signals blocked. */
_Noreturn void enter_with_mask(struct thread *thread, uint64_t signal_mask);

#endif
