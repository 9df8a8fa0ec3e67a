#include "simulator/x86_64/native.h"

#include "simulator/x86_64/handlers.h"
#include "simulator/x86_64/signals.h"
#include "simulator/x86_64/switch.h"

void leave_with_mask(struct thread *thread, uint64_t signal_mask)
{
    struct native_frame *const frame =
        (struct native_frame *)(thread->registers[RSP] - RED_ZONE) - 1;
    uint64_t *next = frame->registers;

    frame->signal_mask = signal_mask;
    for (enum reg reg = RAX; reg < REGISTERS; reg++)
        if (reg != RSP)
            *next++ = thread->registers[reg];
    frame->flags = thread->flags;
    frame->pc = thread->pc;
    SYSTEM_CALL(SYS_sigaltstack, &thread->alternate_stack);
    run_native(thread, frame);
}

void leave(struct thread *thread)
{
    uint64_t mask;

    if (signals_block(thread, &mask))
        leave_with_mask(thread, mask);
}

void leave_because(struct thread *thread, enum hpci_simulator_problem problem)
{
    uint64_t mask;

    if (!signals_block(thread, &mask))
        return;
    thread->native_attempt = thread->pc;
    thread->earlier_problem = thread->slot.thread.problem;
    if (problem != HPCI_PROBLEM_NONE)
        thread->slot.thread.problem = problem;
    leave_with_mask(thread, mask);
}

void enter_with_mask(struct thread *thread, uint64_t signal_mask)
{
    thread->exit = EXIT_NONE;
    thread->native_attempt = 0;
    thread->simulating = true;
    set_signal_mask(signal_mask);
    run_dispatcher();
}

/* A thread that seems to be simulating already was carried out by a handler that ran natively. */
struct thread *prepare_resume(void)
{
    const uint64_t mask = set_signal_mask(ALL_SIGNALS);
    struct thread *const thread = thread_current_or_new();

    if (!thread) {
        set_signal_mask(mask);
        return NULL;
    }
    if (thread->simulating)
        thread->slot.thread.problem = HPCI_PROBLEM_HANDLER;
    thread->signal_mask = mask;
    thread->flags = 0;
    return thread;
}

void finish_resume(struct thread *thread)
{
    const stack_t own = thread_signal_stack(thread);

    SYSTEM_CALL(SYS_sigaltstack, &own, thread->simulating ? NULL : &thread->alternate_stack);
    handlers_wrap_all();
    model_begin_bracket(&thread->model);
    enter_with_mask(thread, thread->signal_mask);
}
