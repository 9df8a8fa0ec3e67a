#include "shikari/record/access_queue.h"

#include "base/clock.h"
#include "base/text.h"
#include "cli/exit.h"

#include <string.h>
#include <sys/param.h>

#define OWN_LIBRARY "shikari-allocations.so"

enum {
    WAIT_NS = 250 * 1000 * 1000,
    MOST_SAMPLES = 1 << 17, /* past these, the older half waits no longer */
    MOST_CHANGES = 1 << 20,
    LOOK_AHEAD = 256, /* changes of the heap */
    HEADER_BYTES = 16,
    NEXT_HEADER_BYTES = 32, /* with the padding before it */
    PAGE_BYTES = 4096,
};

static int by_time(const void *left, const void *right)
{
    const struct waiting_sample *a = left, *b = right;

    return HPCI_COMPARE(a->entry.time, b->entry.time);
}

static void sort_samples(struct access_queue *queue)
{
    const struct waiting_sample *samples = queue->samples.items;
    size_t sorted = 1;

    while (sorted < queue->samples.count &&
           samples[sorted - 1].entry.time <= samples[sorted].entry.time)
        sorted++;
    if (sorted < queue->samples.count)
        hpci_sort(queue->samples.items, queue->samples.count, sizeof *samples, by_time);
}

/* The heap's changes come in their true order, which their times may contradict by a little. */
void access_queue_add_change(struct access_queue *queue, struct memory_change change)
{
    bool is_heap = change.kind == MEMORY_ALLOCATE || change.kind == MEMORY_FREE;
    struct change_queue *line = is_heap ? &queue->heap : &queue->mappings;
    size_t at = line->changes.count;

    or_die(HPCI_PUSH(&line->changes, change));
    struct memory_change *changes = line->changes.items;
    if (is_heap && at > 0)
        change.time = MAX(change.time, changes[at - 1].time);
    for (; at > 0 && changes[at - 1].time > change.time; at--)
        changes[at] = changes[at - 1];
    changes[at] = change;
    if (!is_heap)
        queue->latest_mapping = MAX(queue->latest_mapping, change.time);
}

static const struct memory_change *next_until(const struct change_queue *line, uint64_t time)
{
    bool is_due =
        line->played < line->changes.count && line->changes.items[line->played].time <= time;

    return is_due ? &line->changes.items[line->played] : NULL;
}

static void play_changes(struct access_queue *queue, uint64_t time)
{
    for (;;) {
        const struct memory_change *heap = next_until(&queue->heap, time);
        const struct memory_change *mapping =
            next_until(&queue->mappings, heap ? heap->time : time);
        if (!heap && !mapping)
            return;
        data_objects_change(&queue->objects, mapping ? mapping : heap);
        (mapping ? &queue->mappings : &queue->heap)->played++;
    }
}

static bool is_mapped_anew(const struct access_queue *queue, const struct data_question *question,
                           uint64_t until)
{
    const struct change_queue *line = &queue->mappings;

    for (size_t i = line->played; i < line->changes.count && line->changes.items[i].time <= until;
         i++) {
        const struct memory_change *change = &line->changes.items[i];
        if (change->pid == question->pid &&
            (change->kind != MEMORY_MAP ||
             (change->start <= question->address && question->address < change->end)))
            return true;
    }
    return false;
}

/* The allocator's writes around a block take the faults on new pages: that of the block's header,
 * and that of the header which follows, on the block's last page. */
static bool is_in_or_beside(const struct memory_change *block, uint64_t address)
{
    uint64_t before = MIN(block->start % PAGE_BYTES, (uint64_t)HEADER_BYTES);

    return address >= block->start - before && address < block->end + NEXT_HEADER_BYTES;
}

/* The allocator touches a block before it hands it out, also to clear it or to copy into it. */
static const char *block_being_made(struct access_queue *queue, const struct waiting_sample *sample)
{
    const struct change_queue *line = &queue->heap;
    size_t end = MIN(line->changes.count, line->played + LOOK_AHEAD);
    uint64_t address = sample->question.address;

    for (size_t i = line->played; i < end; i++) {
        const struct memory_change *next = &line->changes.items[i];
        if (next->other != sample->tid)
            continue;
        if (next->kind != MEMORY_ALLOCATE || !is_in_or_beside(next, address) ||
            is_mapped_anew(queue, &sample->question, next->time))
            return NULL;
        return data_objects_caller_name(&queue->objects, next->name);
    }
    return NULL;
}

static bool is_in_preloaded_library(const struct catalog *catalog, uint32_t stack)
{
    const struct frame *frame = &catalog->frames.items[catalog->stacks.items[stack].frame];
    const char *path = catalog_text(catalog, catalog->binaries.items[frame->binary].path);

    return stack != STACK_EMPTY && strcmp(hpci_base_name(path), OWN_LIBRARY) == 0;
}

static const char *object_of(struct access_queue *queue, const struct waiting_sample *sample)
{
    if (is_in_preloaded_library(queue->storing->catalog, sample->entry.stack))
        return OBJECT_OWN;
    if (!sample->question.address)
        return "";
    const char *name = data_objects_block_at(&queue->objects, &sample->question);
    if (!name)
        name = block_being_made(queue, sample);
    return name ? name : data_objects_other_at(&queue->objects, &sample->question);
}

/* What it takes to follow the heap is no part of the program. */
static void store(struct access_queue *queue, struct waiting_sample *sample)
{
    const char *object = object_of(queue, sample);

    if (strcmp(object, OBJECT_OWN) == 0 || strcmp(hpci_base_name(object), OWN_LIBRARY) == 0)
        return;
    sample->entry.details[queue->object_detail] = catalog_add_text(queue->storing->catalog, object);
    storing_add_sample(queue->storing, sample->tid, &sample->entry);
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define DROP_FIRST(array, dropped)                                                                 \
    ((array)->count -= (dropped), (dropped) ? memmove((array)->items, (array)->items + (dropped),  \
                                                      (array)->count * sizeof *(array)->items)     \
                                            : NULL)

static void play_until(struct access_queue *queue, uint64_t time)
{
    size_t played = 0;

    sort_samples(queue);
    for (; played < queue->samples.count && queue->samples.items[played].entry.time <= time;
         played++) {
        struct waiting_sample *sample = &queue->samples.items[played];
        play_changes(queue, sample->entry.time);
        store(queue, sample);
    }
    play_changes(queue, time);
    DROP_FIRST(&queue->samples, played);
    DROP_FIRST(&queue->heap.changes, queue->heap.played);
    DROP_FIRST(&queue->mappings.changes, queue->mappings.played);
    queue->heap.played = queue->mappings.played = 0;
}

void access_queue_add_sample(struct access_queue *queue, const struct waiting_sample *sample)
{
    or_die(HPCI_PUSH(&queue->samples, *sample));
}

void access_queue_turn(struct access_queue *queue, uint64_t now)
{
    if (queue->heap.changes.count > MOST_CHANGES)
        play_until(queue,
                   queue->heap.changes.items[queue->heap.changes.count - MOST_CHANGES / 2].time);
    if (queue->samples.count > MOST_SAMPLES) {
        sort_samples(queue);
        play_until(queue, queue->samples.items[queue->samples.count - MOST_SAMPLES / 2].entry.time);
    }
    if (now < queue->last_turn + WAIT_NS)
        return;
    play_until(queue, queue->last_turn);
    data_objects_sweep(&queue->objects, queue->last_turn);
    queue->last_turn = now;
}

void access_queue_flush(struct access_queue *queue)
{
    sort_samples(queue);
    if (queue->samples.count)
        play_until(queue, queue->samples.items[queue->samples.count - 1].entry.time);
}

void access_queue_free(struct access_queue *queue)
{
    data_objects_free(&queue->objects);
    HPCI_ARRAY_FREE(&queue->samples);
    HPCI_ARRAY_FREE(&queue->heap.changes);
    HPCI_ARRAY_FREE(&queue->mappings.changes);
}
