/* The reading side of a perf_event ring buffer. */
#ifndef HPCI_KERNEL_RING_H
#define HPCI_KERNEL_RING_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zero is a ring that is not mapped. */
struct hpci_ring {
    struct perf_event_mmap_page *control;
    const uint8_t *data;
    size_t size;     /* of the data, a power of two */
    uint64_t head;   /* as of the last refresh */
    uint64_t tail;   /* where the next record begins */
    uint8_t *joined; /* holds a record that straddles the end */
    uint64_t oldest; /* the tail as of the last refresh */
    uint64_t batch;  /* how full it may have been when the newest record came */
    size_t largest;  /* of the records so far */
    bool was_full;   /* the kernel may at some time have found no room for a record */
};

/* Maps `size` bytes of data, a power of two and at least a page. Returns 0 or a negative errno and
 * sets no message, because the caller may retry: -EPERM is the locked-memory limit. */
int hpci_ring_map(struct hpci_ring *ring, int fd, size_t size);

/* A forked child does not inherit the mapping: it calls hpci_ring_forget() instead. */
void hpci_ring_unmap(struct hpci_ring *ring);
void hpci_ring_forget(struct hpci_ring *ring);

/* Takes in what the kernel has written since the last refresh. */
void hpci_ring_refresh(struct hpci_ring *ring);

/* Whether all has been read, and the newest record may have left no room for another. */
bool hpci_ring_ended_full(const struct hpci_ring *ring);

/* The oldest record as of the last refresh, in one piece, or NULL. It stays valid until it is
 * consumed. A record of impossible size discards all that was waiting. */
const struct perf_event_header *hpci_ring_peek(struct hpci_ring *ring);

/* Gives the space of the record just peeked back to the kernel. */
void hpci_ring_consume(struct hpci_ring *ring, const struct perf_event_header *record);

#endif
