/* The program's signal handlers. The kernel is given a thunk in place of each, which names the
 * handler and goes to signal_entry. A thunk can be saved, restored and called like the handler
 * itself, which is what native code between brackets may do with it. */
#ifndef SIMULATOR_X86_64_HANDLERS_H
#define SIMULATOR_X86_64_HANDLERS_H

#include <stdint.h>

/* The kernel's own `struct sigaction`. */
struct action {
    uint64_t handler, flags, restorer, mask;
};

/* Returns 0 or a negative errno. Hold the lock. */
int handlers_init(void);

/* Wraps the handlers that were installed natively. */
void handlers_wrap_all(void);

/* rt_sigaction(2) for the program, which never sees a thunk. */
int64_t handlers_change(int64_t number, uint64_t new_action, uint64_t old_action,
                        int64_t mask_size);

/* The handler that a thunk stands for, or else the address itself. */
uint64_t handlers_unwrap(uint64_t address);

#endif
