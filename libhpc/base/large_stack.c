#include "base/large_stack.h"

#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

#include "base/scratch.h"

struct large_stack {
    char bytes[64 * 1024];
    ucontext_t caller, callee;
    volatile bool was_entered;
};

/* glibc's makecontext() passes a pointer whole. swapcontext() would make AddressSanitizer print a
 * warning in the program. */
void hpci_call_on_large_stack(void (*run)(void *argument), void *argument)
{
    HPCI_SCRATCH(struct large_stack, stack, 1);

    if (!stack || getcontext(&stack->callee) < 0)
        return;
    stack->callee.uc_stack = (stack_t){.ss_sp = stack->bytes, .ss_size = sizeof stack->bytes};
    stack->callee.uc_link = &stack->caller;
    sigfillset(&stack->callee.uc_sigmask);
    makecontext(&stack->callee, (void (*)(void))run, 1, argument);
    if (getcontext(&stack->caller) == 0 && !stack->was_entered) {
        stack->was_entered = true;
        setcontext(&stack->callee);
    }
}
