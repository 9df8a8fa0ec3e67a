/* What switch.S knows of `struct thread`, which GS points to. thread.c checks each offset. */
#ifndef SIMULATOR_X86_64_OFFSETS_H
#define SIMULATOR_X86_64_OFFSETS_H

#define THREAD_REGISTERS 16384
#define THREAD_FLAGS (THREAD_REGISTERS + 128)
#define THREAD_PC (THREAD_FLAGS + 8)
#define THREAD_EXIT (THREAD_PC + 8)
#define THREAD_UNDISTURBED (THREAD_EXIT + 8)
#define THREAD_STACK (THREAD_UNDISTURBED + 8)
#define THREAD_SELF (THREAD_STACK + 8)
#define THREAD_CODE (THREAD_SELF + 8)
#define THREAD_SIMULATING (THREAD_CODE + 8)

/* Values of THREAD_EXIT that are no exit of a block. */
#define EXIT_NONE 0
#define EXIT_INDIRECT 1
#define EXIT_SINGLE_STEPPING 2 /* a signal handler has returned with the trap flag set */

/* The bytes below the stack pointer that a function may use without moving it. */
#define RED_ZONE 128

/* What interruptible_call returns when it did not make the call: minus ERESTARTSYS, which the
 * kernel never lets a program see. */
#define CALL_NOT_MADE (-512)

#endif
