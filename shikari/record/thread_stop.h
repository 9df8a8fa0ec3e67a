/* Stopping a thread of another process with ptrace, to read its registers and memory. The thread
 * that stops it must be the one that resumes it. */
#ifndef SHIKARI_RECORD_THREAD_STOP_H
#define SHIKARI_RECORD_THREAD_STOP_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/user.h>

/* Set `pid` and `tid`, and leave the rest zero. */
struct thread_stop {
    int32_t pid, tid;
    bool attached;
    int signal; /* that it was about to take */
};

/* Returns 0 and the registers, -ESRCH if the thread has ended, -ETIMEDOUT if it did not stop in
 * time, -ENOEXEC if it is a 32-bit one, or ptrace's refusal. */
int thread_stop(struct thread_stop *stop, uint64_t timeout_ns, struct user_regs_struct *registers);

/* Lets it run on, with its signal, whatever thread_stop() returned. One that has not stopped within
 * the timeout cannot be detached, and is released only when the calling thread ends. */
void thread_resume(const struct thread_stop *stop, uint64_t timeout_ns);

#endif
