/* Snapshots: the layer under start and stop, for code that keeps many brackets on one set.
 *
 * An open set's counters always run, whether or not it was started. A snapshot is an array of
 * words, the difference of two is a span, and spans may be added and subtracted word by word,
 * modulo 2^64: nested time from its parent, one thread's to another's. A set and its clones agree
 * on what each word means. Use all this only on a set that counts the calling thread.
 * "count/reading.h" takes the snapshots. */
#ifndef HPCI_COUNT_SNAPSHOT_H
#define HPCI_COUNT_SNAPSHOT_H

#include <hpc/counters.h>

/* The first word of a snapshot is a steady clock in ns, and so of a span its length. */
enum {
    HPCI_WORD_CLOCK = 0
};

/* Opens the same events, in the same groups, on the calling thread. Cheaper than an open. Several
 * threads may clone one model at once, also a released one or one inherited through fork. The
 * model must be closed last. */
hpc_counters *hpci_counters_clone(const hpc_counters *model);

/* The length of a snapshot, in words. It never changes. */
size_t hpci_counters_words(const hpc_counters *set);

/* Takes `times` empty spans off a span. Counts stop at 0, and coverage is left as it was. */
void hpci_counters_subtract(const hpc_counters *set, uint64_t *span, const uint64_t *empty,
                            uint64_t times);

/* Turns a span into one value for each column, without allocating. Levels, such as memory, come
 * from the snapshot `latest`, and are absent if that is NULL. It uses scratch space in the set, so
 * one thread at a time; a released set will do. */
void hpci_counters_evaluate(hpc_counters *set, const uint64_t *span, const uint64_t *latest,
                            struct hpc_value *values);

#endif
