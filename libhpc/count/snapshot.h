/* Snapshots: the layer under start and stop, for code that keeps many brackets on one set.
 *
 * An open set's counters always run, whether or not it was started. A snapshot is an array of
 * words, the difference of two is a delta, and deltas may be added and subtracted word by word,
 * modulo 2^64: nested time from its parent, one thread's to another's. A set and its clones agree
 * on what each word means. Use all this only on a set that counts the calling thread. */
#ifndef HPCI_COUNT_SNAPSHOT_H
#define HPCI_COUNT_SNAPSHOT_H

#include <hpc/counters.h>

/* The first word of a snapshot is a steady clock in ns, and so of a delta its length. */
enum {
    HPCI_WORD_CLOCK = 0
};

/* Each fills a snapshot but for its clock, and returns 0 or a negative errno. They read in opposite
 * orders, so that the most sensitive counters see the least of the reading. Only the counted thread
 * may call them, and no forked child. */
struct hpci_reader {
    int (*begin)(hpc_counters *set, uint64_t *snapshot);
    int (*end)(hpc_counters *set, uint64_t *snapshot);
};

/* It stays valid until the set is released, reopened or closed. */
struct hpci_reader hpci_counters_reader(const hpc_counters *set);

/* The cure for a reader's -EBADF, which means that the program has closed the set's descriptors.
 * Later snapshots cannot be compared with earlier ones. */
int hpci_counters_reopen(hpc_counters *set);

/* Opens the same events, in the same groups, on the calling thread. Cheaper than an open. Several
 * threads may clone one model at once, also a released one or one inherited through fork. The
 * model must be closed last. */
hpc_counters *hpci_counters_clone(const hpc_counters *model);

/* The length of a snapshot, in words. It never changes. */
size_t hpci_counters_words(const hpc_counters *set);

/* Takes `times` the delta `cost` off another. Counts stop at 0, and coverage is left as it was. */
void hpci_counters_subtract(const hpc_counters *set, uint64_t *delta, const uint64_t *cost,
                            uint64_t times);

/* Turns a delta into one value for each column, without allocating. Levels, such as memory, come
 * from the snapshot `latest`, and are absent if that is NULL. It uses scratch space in the set, so
 * one thread at a time; a released set will do. */
void hpci_counters_evaluate(hpc_counters *set, const uint64_t *delta, const uint64_t *latest,
                            struct hpc_value *values);

#endif
