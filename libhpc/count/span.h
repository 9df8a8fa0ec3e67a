/* Laps: a running set is read, and its growth since the last reading is added to the sums. */
#ifndef HPCI_COUNT_SPAN_H
#define HPCI_COUNT_SPAN_H

#include "count/set.h"

/* Fails with EPERM in a forked child. */
int hpci_check_owner(const hpc_counters *set);

/* Ends a lap of a running set, and begins the next. Its growth is then in the set's `lap`. */
int hpci_span_lap(hpc_counters *set);

/* Whether the set has sources that must be looked at every few milliseconds while it runs: new
 * threads, rings that fill, processes that take their accounts with them, CPUs that go offline. */
bool hpci_span_needs_polling(const hpc_counters *set);
int hpci_span_poll(hpc_counters *set);

/* Adds the words from `first` to `end` of the latest reading to the lap and the sums. */
static inline void hpci_span_fold(hpc_counters *set, size_t first, size_t end)
{
    uint64_t *restrict begin = set->begin, *restrict lap = set->lap, *restrict sum = set->sum;
    const uint64_t *restrict now = set->now;
    for (size_t i = first; i < end; i++) {
        lap[i] = now[i] - begin[i];
        sum[i] += lap[i];
        begin[i] = now[i];
    }
}

#endif
