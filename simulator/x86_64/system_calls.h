/* The program's system calls. Most go to the kernel as they are. */
#ifndef SIMULATOR_X86_64_SYSTEM_CALLS_H
#define SIMULATOR_X86_64_SYSTEM_CALLS_H

#include "simulator/x86_64/code_cache.h"
#include "simulator/x86_64/thread.h"

/* What the program gets when it asks for the simulator that runs it. */
extern const struct hpci_simulator *system_call_query_answer;

/* Carries out the SYSCALL at the thread's `pc`, unless a signal comes first. */
void make_system_call(struct thread *thread, const struct exit *exit);

#endif
