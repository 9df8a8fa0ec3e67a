#include "sample/merge.h"

#include "sample/decode.h"

int hpci_merge_add(struct hpci_merge *merge, struct hpci_merge_queue *queue)
{
    int status = HPCI_RESERVE(&merge->heap, merge->queues.count + 1);

    return status < 0 ? status : HPCI_PUSH(&merge->queues, queue);
}

void hpci_merge_free(struct hpci_merge *merge)
{
    HPCI_ARRAY_FREE(&merge->queues);
    HPCI_ARRAY_FREE(&merge->heap);
    *merge = (struct hpci_merge){0};
}

static void sift_down(struct hpci_merge *merge, size_t at)
{
    struct hpci_merge_queue **heap = merge->heap.items;

    for (size_t child; (child = 2 * at + 1) < merge->heap.count; at = child) {
        if (child + 1 < merge->heap.count && heap[child + 1]->time < heap[child]->time)
            child++;
        if (heap[at]->time <= heap[child]->time)
            return;
        struct hpci_merge_queue *parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

static bool load_first(struct hpci_merge_queue *queue)
{
    queue->first = hpci_ring_peek(&queue->ring);
    if (queue->first)
        queue->time = hpci_record_time(queue->first);
    return queue->first != NULL;
}

static bool owes(const struct hpci_merge_queue *queue)
{
    return (int64_t)(queue->due - queue->ring.tail) > 0;
}

/* The given queue is at the top of the heap. */
static void take_back(struct hpci_merge *merge)
{
    struct hpci_merge_queue *queue = merge->given;

    if (!queue)
        return;
    merge->given = NULL;
    bool owed = owes(queue);
    hpci_ring_consume(&queue->ring, queue->first);
    if (!load_first(queue))
        merge->heap.items[0] = merge->heap.items[--merge->heap.count];
    if (owed && !owes(queue))
        merge->owing--;
    sift_down(merge, 0);
}

void hpci_merge_begin(struct hpci_merge *merge)
{
    take_back(merge);
    HPCI_EACH(queue, &merge->queues) {
        hpci_ring_refresh(&(*queue)->ring);
        (*queue)->due = (*queue)->ring.head;
    }
    merge->heap.count = merge->owing = 0;
    HPCI_EACH(queue, &merge->queues) {
        hpci_ring_refresh(&(*queue)->ring);
        if (load_first(*queue))
            merge->heap.items[merge->heap.count++] = *queue;
        merge->owing += owes(*queue);
    }
    for (size_t at = merge->heap.count / 2; at-- > 0;)
        sift_down(merge, at);
}

struct hpci_merge_queue *hpci_merge_next(struct hpci_merge *merge)
{
    take_back(merge);
    if (merge->owing)
        merge->given = merge->heap.items[0];
    return merge->given;
}
