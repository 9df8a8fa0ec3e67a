/* Tells, without a system call, whether this is still the process that made an object. */
#ifndef HPCI_KERNEL_FORK_GUARD_H
#define HPCI_KERNEL_FORK_GUARD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct hpci_fork_guard {
    const _Atomic uint64_t *current;
    uint64_t owner;
};

void hpci_fork_guard_set(struct hpci_fork_guard *guard);

static inline bool hpci_forked(const struct hpci_fork_guard *guard)
{
    return atomic_load_explicit(guard->current, memory_order_relaxed) != guard->owner;
}

#endif
