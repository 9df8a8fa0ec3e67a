/* The threads of the target, and what is known of the wait that each is in. */
#ifndef SHIKARI_RECORD_WAITS_WAITERS_H
#define SHIKARI_RECORD_WAITS_WAITERS_H

#include "shikari/record/waits/locks.h"

enum waiter_state {
    WAITER_RUNNING,
    WAITER_BLOCKED,
    WAITER_PREEMPTED,
    WAITER_EXITED, /* kept for a while: its last switch comes after its exit, and is no wait */
};

/* The last wake-up since the thread got a CPU. One may come before the thread has left it. */
struct wake_up {
    bool has_come;
    const char *interrupt; /* its name; or NULL, if a thread was the waker */
    int32_t pid, tid;
    /* The stack comes in a record of its own, and counts if it is of the same thread. */
    int32_t stack_tid;
    uint32_t stack;
    const char *function; /* the program's own in that stack, or "" */
};

struct waiter {
    int32_t pid, tid, cpu;
    char name[16];
    enum waiter_state state;
    uint64_t began;
    uint64_t since;      /* the end of the part that has been stored, or else `began` */
    uint32_t stack;      /* of the present wait, or of the one about to begin */
    uint32_t cut_stack;  /* the same if a short copy has cut it, to fall back on; or STACK_EMPTY */
    uint64_t sampled_at; /* when the kernel began to take that stack; 0 if it did not */
    uint64_t looked_at;  /* when /proc was asked for it; 0 if it was not */
    struct lock lock;
    struct wake_up wake_up;
};

/* All zero is empty. Adding or removing a waiter moves the others. */
struct waiters {
    HPCI_ARRAY(struct waiter) all;
    struct hpci_map by_tid; /* to an index, plus one */
};

/* NULL if the thread is not known. */
struct waiter *waiters_find(const struct waiters *waiters, int32_t tid);
struct waiter *waiters_find_or_add(struct waiters *waiters, int32_t pid, int32_t tid);
void waiters_remove(struct waiters *waiters, struct waiter *waiter);
void waiters_free(struct waiters *waiters);

static inline bool waiter_is_waiting(const struct waiter *waiter)
{
    return waiter->state == WAITER_BLOCKED || waiter->state == WAITER_PREEMPTED;
}

/* A state that is no wait ends what was known of the last. */
void waiter_enter(struct waiter *waiter, enum waiter_state state, uint64_t time);
void waiter_forget_stack(struct waiter *waiter);

/* Call just after its stack has been unwound. See locks_find(). */
void waiter_find_lock(struct waiter *waiter, const struct waiters *waiters, struct locks *locks,
                      const struct futex_call *call, bool is_certain);

#endif
