#include "shikari/record/waits/waiters.h"

#include "cli/exit.h"

#include <linux/futex.h>

struct waiter *waiters_find(const struct waiters *waiters, int32_t tid)
{
    const uint64_t *number = hpci_map_find(&waiters->by_tid, (uint32_t)tid);

    return number ? &waiters->all.items[*number - 1] : NULL;
}

struct waiter *waiters_find_or_add(struct waiters *waiters, int32_t pid, int32_t tid)
{
    uint64_t *number = must(hpci_map_slot(&waiters->by_tid, (uint32_t)tid));

    if (*number == 0) {
        or_die(HPCI_PUSH(&waiters->all, (struct waiter){.tid = tid, .cpu = RECORDER_NO_CPU}));
        *number = waiters->all.count;
    }
    waiters->all.items[*number - 1].pid = pid;
    return &waiters->all.items[*number - 1];
}

void waiters_remove(struct waiters *waiters, struct waiter *waiter)
{
    const struct waiter *last = &waiters->all.items[--waiters->all.count];
    size_t index = (size_t)(waiter - waiters->all.items);

    or_die(hpci_map_put(&waiters->by_tid, (uint32_t)last->tid, index + 1));
    hpci_map_remove(&waiters->by_tid, (uint32_t)waiter->tid);
    *waiter = *last;
}

void waiters_free(struct waiters *waiters)
{
    HPCI_ARRAY_FREE(&waiters->all);
    hpci_map_free(&waiters->by_tid);
}

void waiter_forget_stack(struct waiter *waiter)
{
    waiter->stack = waiter->cut_stack = STACK_EMPTY;
    waiter->lock = (struct lock){0};
}

void waiter_enter(struct waiter *waiter, enum waiter_state state, uint64_t time)
{
    waiter->state = state;
    waiter->began = waiter->since = time;
    waiter->sampled_at = waiter->looked_at = 0;
    if (waiter_is_waiting(waiter))
        return;
    waiter_forget_stack(waiter);
    waiter->wake_up = (struct wake_up){0};
}

/* pthread_join() waits for the kernel to clear the other thread's ID, which is no lock. */
static bool is_join(const struct waiter *waiter, const struct waiters *waiters,
                    const struct futex_call *call)
{
    const struct waiter *other = waiters_find(waiters, (int32_t)call->value);

    return waiter->lock.kind == LOCK_FUTEX && !(call->operation & FUTEX_PRIVATE_FLAG) && other &&
           other->pid == waiter->pid;
}

void waiter_find_lock(struct waiter *waiter, const struct waiters *waiters, struct locks *locks,
                      const struct futex_call *call, bool is_certain)
{
    waiter->lock = locks_find(locks, waiter->pid, waiter->stack, call, is_certain);
    if (is_join(waiter, waiters, call))
        waiter->lock = (struct lock){0};
}
