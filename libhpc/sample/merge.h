/* One stream in the order of time out of many rings, with no copy and no delay.
 *
 * A round looks at each ring twice. What the first look shows is due; the round ends when all that
 * has gone out. Whatever caused a due record (the mapping that a sample falls in, the fork of its
 * thread) was written before it, on whichever CPU, so the second look shows it too. */
#ifndef HPCI_SAMPLE_MERGE_H
#define HPCI_SAMPLE_MERGE_H

#include "base/array.h"
#include "kernel/ring.h"

#include <stdbool.h>

struct hpci_merge_queue {
    struct hpci_ring ring;
    uint64_t due;                          /* the ring's head at the first look */
    const struct perf_event_header *first; /* its oldest record, while it is in the heap */
    uint64_t time;                         /* of that record */
};

/* All zero is a merge of nothing. */
struct hpci_merge {
    HPCI_ARRAY(struct hpci_merge_queue *) queues;
    HPCI_ARRAY(struct hpci_merge_queue *) heap;
    size_t owing;                   /* queues with due records left */
    struct hpci_merge_queue *given; /* whose record the caller has */
};

/* The queue's ring is mapped, and outlives the merge. */
int hpci_merge_add(struct hpci_merge *merge, struct hpci_merge_queue *queue);
void hpci_merge_free(struct hpci_merge *merge);

/* Starts a round, whether or not the last one has ended. */
void hpci_merge_begin(struct hpci_merge *merge);

/* The queue whose `first` is the next record, or NULL at the end of the round. The record stays
 * valid until the next call of either function. */
struct hpci_merge_queue *hpci_merge_next(struct hpci_merge *merge);

#endif
