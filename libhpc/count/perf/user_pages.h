/* The tuned path: a thread reads its own hardware counters without a system call. */
#ifndef HPCI_COUNT_PERF_USER_PAGES_H
#define HPCI_COUNT_PERF_USER_PAGES_H

#include "count/set.h"
#include "kernel/user_read.h"

static inline bool hpci_on_opening_thread(const hpc_counters *set)
{
    return set->thread == hpci_thread_identity();
}

/* Maps the control pages of the groups for which the kernel allows that and it is faster. Call it
 * on the counted thread, with the groups enabled. Other groups are simply left to read(). */
void hpci_user_pages_map(hpc_counters *set);

/* Fills the group's words as read() would. False if the group is not on the counters just now. */
static inline __attribute__((always_inline)) bool
hpci_user_pages_read(const struct hpci_place_group *group, uint64_t *words)
{
    size_t members = hpci_group_members(group);
    uint64_t *counts = words + HPCI_GROUP_COUNTS;
    if (!hpci_user_read(group->pages[0], counts, words + HPCI_GROUP_ENABLED))
        return false;
    for (size_t i = 1; i < members; i++)
        if (!hpci_user_read(group->pages[i], counts + i, NULL))
            return false;
    return true;
}

#endif
