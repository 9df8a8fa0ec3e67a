/* Where a blocked thread is, taken from outside: for one that blocked before the recording began,
 * and for long waits when the kernel gives no stack. It needs the right to ptrace the thread. */
#ifndef SHIKARI_RECORD_WAITS_BLOCKED_THREAD_H
#define SHIKARI_RECORD_WAITS_BLOCKED_THREAD_H

#include "shikari/record/source.h"

struct blocked_thread {
    int32_t pid, tid;
    int64_t call; /* the system call's number, or -1 */
    uint64_t arguments[3], stack_pointer, program_counter;
};

/* Looks without disturbing the thread. Returns 1 if it is blocked, 0 if it runs, or a negative
 * errno. */
int blocked_thread_find(struct blocked_thread *thread, int32_t pid, int32_t tid);

enum blocked_thread_change {
    BLOCKED_STILL,
    BLOCKED_ELSEWHERE,
    BLOCKED_NO_LONGER,
};

/* Looks again. */
enum blocked_thread_change blocked_thread_check(const struct blocked_thread *thread);

/* Unwinds the thread. /proc shows only two registers, which may not take the walk to the root.
 * With `may_interrupt` it then stops the thread for a moment to read the others, but only in a
 * system call that the kernel restarts unnoticed. */
uint32_t blocked_thread_unwind(const struct blocked_thread *thread, struct recorder *recorder,
                               bool may_interrupt, bool *truncated);

#endif
