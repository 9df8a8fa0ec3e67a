/* What a bracket does to the machine, inlined: here every instruction shows in the result. */
#ifndef HPCI_REGION_PROBE_H
#define HPCI_REGION_PROBE_H

#include "count/reading.h"

#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Fills a snapshot but for its clock, on the counted thread. Returns whether it could. */
HPCI_INLINE bool hpci_probe_counters(hpc_counters *set, uint64_t *words)
{
    if (__builtin_expect(hpci_forked(&set->guard), 0))
        return false;
    if (set->layout->usage_fields)
        hpci_accounts_read(set, words);
    const struct hpci_place_group *group = set->groups.items;
    for (size_t left = set->groups.count; left > 0; left--, group++)
        if (!(group->pages && hpci_user_pages_read(group, words + group->word)) &&
            hpci_read_own_group(set, group, words) < 0)
            return false;
    return true;
}

/* A lock that costs its usual holder a third of a mutex. Others want it only to take a report. */
HPCI_INLINE void hpci_probe_lock(atomic_bool *lock)
{
    static const struct timespec pause = {.tv_nsec = 20000};
    while (__builtin_expect(atomic_exchange_explicit(lock, true, memory_order_acquire), 0))
        syscall(SYS_nanosleep, &pause, NULL); /* the wrapper would be a cancellation point */
}

HPCI_INLINE void hpci_probe_unlock(atomic_bool *lock)
{
    atomic_store_explicit(lock, false, memory_order_release);
}

#endif
