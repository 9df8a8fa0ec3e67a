/* New threads and processes. In a launched command they are simulated; in a bracket, which counts
 * one thread, they run natively. */
#ifndef SIMULATOR_X86_64_CLONE_H
#define SIMULATOR_X86_64_CLONE_H

#include "simulator/x86_64/thread.h"

/* Older headers lack its number. */
enum {
    CALL_CLONE3 = 435
};

/* Makes the call in the thread's registers: clone, clone3, fork or vfork. The child goes on at
 * `next`. Returns in the parent alone, with the result or CALL_NOT_MADE. */
int64_t clone_task(struct thread *thread, uint64_t next);

#endif
