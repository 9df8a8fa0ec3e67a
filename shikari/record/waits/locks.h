/* The lock that a thread waits for, and its name. */
#ifndef SHIKARI_RECORD_WAITS_LOCKS_H
#define SHIKARI_RECORD_WAITS_LOCKS_H

#include "base/intern.h"
#include "shikari/record/waits/futex_call.h"

enum lock_kind {
    LOCK_NONE,
    LOCK_FUTEX, /* any that the functions on the stack do not tell */
    LOCK_MUTEX,
    LOCK_CONDITION,
    LOCK_RWLOCK,
    LOCK_SEMAPHORE,
    LOCK_BARRIER,
};

/* All zero is none. */
struct lock {
    enum lock_kind kind;
    uint64_t address;
    const char *variable; /* NULL if it lies in no binary; lasts as long as `struct locks` */
};

/* Set `recorder`, and leave the rest zero. */
struct locks {
    struct recorder *recorder;
    struct hpci_map kinds;     /* from a stack to what waits there, plus one */
    struct hpci_map variables; /* from a place in a binary to its name's number, plus one */
    struct hpci_intern names;
    char unnamed[48];
};

/* Call just after `stack` has been unwound. `is_certain`: the call is known to be futex(). */
struct lock locks_find(struct locks *locks, int32_t pid, uint32_t stack,
                       const struct futex_call *call, bool is_certain);

/* NULL for none. The text lasts until the next call. */
const char *locks_name(struct locks *locks, const struct lock *lock);

/* Call when the ids of stacks change. */
void locks_forget_stacks(struct locks *locks);
void locks_free(struct locks *locks);

#endif
