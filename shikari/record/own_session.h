/* Running a function in a session of its own. With autogroups the kernel divides the CPU between
 * sessions before it does between threads, so there the function does not queue behind the
 * target's threads. No privilege is needed. */
#ifndef SHIKARI_RECORD_OWN_SESSION_H
#define SHIKARI_RECORD_OWN_SESSION_H

/* Calls `run` in a process that shares the caller's memory, descriptors and thread-local variables,
 * and waits for it. It is not called where no such process can be made. The process ends with this
 * one, and must not use a mutex that the kernel knows the owner of. */
void own_session_run(void (*run)(void *argument), void *argument);

#endif
