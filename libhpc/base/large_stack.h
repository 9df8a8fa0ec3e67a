/* Calling code with large frames from a thread or fiber that may have a small stack. */
#ifndef HPC_BASE_LARGE_STACK_H
#define HPC_BASE_LARGE_STACK_H

/* Calls `run` on a stack of 64 KiB with signals blocked, or not at all when memory is short. */
void hpci_call_on_large_stack(void (*run)(void *argument), void *argument);

#endif
