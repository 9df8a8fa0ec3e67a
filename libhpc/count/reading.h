/* Reads a set's counters into words. Nothing here allocates. */
#ifndef HPCI_COUNT_READING_H
#define HPCI_COUNT_READING_H

#include "base/clock.h"
#include "count/accounts.h"
#include "count/user_pages.h"
#include "kernel/perf.h"

/* Reads one place's groups into the set's `now`. */
int hpci_read_place(hpc_counters *set, struct hpci_place *place);

/* Reads the clock, all groups and the accounts into the set's `now`. */
int hpci_read_target(hpc_counters *set);

/* Deals with a read of the calling thread's that gave `result`, not the group's size. */
int hpci_read_again(hpc_counters *set, const struct hpci_place_group *group, uint64_t *words,
                    ssize_t result);

/* What follows is the path of a set that counts its own thread, where every instruction shows. */
#define HPCI_INLINE static inline __attribute__((always_inline))

HPCI_INLINE int hpci_read_own_group(hpc_counters *set, const struct hpci_place_group *group,
                                    uint64_t *words)
{
    words += group->word;
    if (group->pages && hpci_on_opening_thread(set) && hpci_user_pages_read(group, words))
        return 0;
    if (group->fd < 0)
        return 0;
    ssize_t result = hpci_perf_read(group->fd, words, group->size);
    return __builtin_expect(result == group->size, 1) ? 0
                                                      : hpci_read_again(set, group, words, result);
}

/* The clock, the accounts, and the hardware last: the order in which to begin a span. */
HPCI_INLINE int hpci_read_own_inwards(hpc_counters *set, uint64_t *words)
{
    words[HPCI_CLOCK_WORD] = hpci_span_clock_now(&set->clock);
    if (set->layout->usage_fields)
        hpci_accounts_read(set, words);
    const struct hpci_place_group *group = set->groups.items;
    for (size_t left = set->groups.count; left > 0; left--) {
        int status = hpci_read_own_group(set, group++, words);
        if (status < 0)
            return status;
    }
    return 0;
}

/* The reverse, but for the clock. */
HPCI_INLINE int hpci_read_own_outwards(hpc_counters *set, uint64_t *words)
{
    for (size_t left = set->groups.count; left > 0; left--) {
        int status = hpci_read_own_group(set, &set->groups.items[left - 1], words);
        if (status < 0)
            return status;
    }
    if (set->layout->usage_fields)
        hpci_accounts_read(set, words);
    return 0;
}

#endif
