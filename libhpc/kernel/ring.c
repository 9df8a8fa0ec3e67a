#include "kernel/ring.h"

#include "kernel/perf.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

int hpci_ring_map(struct hpci_ring *ring, int fd, size_t size)
{
    /* A record's size is 16 bits, and none is larger than its ring. */
    uint8_t *joined = malloc(size < UINT16_MAX ? size : UINT16_MAX);
    if (!joined)
        return -ENOMEM;
    /* Writable, so that the kernel heeds data_tail and never overwrites unread records. */
    void *base = NULL;
    int status = hpci_perf_map(fd, page_size() + size, &base);
    if (status < 0) {
        free(joined);
        return status;
    }
    *ring = (struct hpci_ring){
        .control = base, .data = (uint8_t *)base + page_size(), .size = size, .joined = joined};
    ring->head = ring->tail = ring->oldest = ring->control->data_tail;
    return 0;
}

void hpci_ring_forget(struct hpci_ring *ring)
{
    free(ring->joined);
    *ring = (struct hpci_ring){0};
}

void hpci_ring_unmap(struct hpci_ring *ring)
{
    if (ring->control)
        hpci_perf_unmap(ring->control, page_size() + ring->size);
    hpci_ring_forget(ring);
}

void hpci_ring_refresh(struct hpci_ring *ring)
{
    const uint64_t before = ring->head;

    ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    if (ring->head != before)
        ring->batch = ring->head - ring->oldest;
    ring->was_full |= ring->head - ring->oldest + UINT16_MAX >= ring->size;
    ring->oldest = ring->tail;
}

bool hpci_ring_ended_full(const struct hpci_ring *ring)
{
    return ring->head == ring->tail && ring->batch + ring->largest >= ring->size;
}

static void move_tail(struct hpci_ring *ring, uint64_t tail)
{
    ring->tail = tail;
    __atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_RELEASE);
}

const struct perf_event_header *hpci_ring_peek(struct hpci_ring *ring)
{
    uint64_t waiting = ring->head - ring->tail;
    if (waiting == 0)
        return NULL;
    /* Records are multiples of 8 bytes, so a header never straddles the end. */
    size_t offset = ring->tail & (ring->size - 1);
    const struct perf_event_header *record = (const void *)(ring->data + offset);
    size_t size = record->size;
    if (size < sizeof *record || size % 8 != 0 || size > waiting || size > ring->size) {
        move_tail(ring, ring->head);
        return NULL;
    }
    ring->largest = size > ring->largest ? size : ring->largest;
    size_t before_end = ring->size - offset;
    if (size <= before_end)
        return record;
    memcpy(ring->joined, record, before_end);
    memcpy(ring->joined + before_end, ring->data, size - before_end);
    return (const void *)ring->joined;
}

void hpci_ring_consume(struct hpci_ring *ring, const struct perf_event_header *record)
{
    move_tail(ring, ring->tail + record->size);
}
