#include "collect/queue.h"

#include "base/error.h"
#include "kernel/descriptor.h"
#include "kernel/interruptions.h"

#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    MIN_LIMIT = 1 << 20,
    MAX_LIMIT = 64 << 20,
    KIND_LABEL = -1
};

/* Followed by the values, if it holds counts, and then by a text: the label, or the part's name. */
struct entry {
    size_t size;
    double time, seconds;
    int32_t kind;
    uint32_t missed;
    size_t part_index;
    int32_t part_id, part_pid;
    bool has_part, ends_span;
    struct hpc_value values[];
};

/* The reader's copy, because the collector renames a task's part when the task does. */
struct hpci_queued_part {
    struct hpc_part part;
    char name[96];
};

static size_t entry_size(size_t values, size_t text_size)
{
    size_t size = sizeof(struct entry) + values * sizeof(struct hpc_value) + text_size;
    return (size + _Alignof(struct entry) - 1) & ~(_Alignof(struct entry) - 1);
}

int hpci_queue_init(struct hpci_queue *queue, size_t columns, size_t rows)
{
    size_t limit = entry_size(columns, 1) * rows;
    *queue = (struct hpci_queue){
        .fd = hpci_fd_keep(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
        .columns = columns,
        .limit = limit < MIN_LIMIT   ? MIN_LIMIT
                 : limit > MAX_LIMIT ? MAX_LIMIT
                                     : limit,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    if (queue->fd < 0)
        return hpci_fail_errno("cannot make the collector's descriptor");
    /* Pages that are never written take no memory. */
    size_t room = queue->limit + queue->limit / 8;
    int status = HPCI_RESERVE(&queue->filling.bytes, room);
    return status < 0 ? status : HPCI_RESERVE(&queue->draining.bytes, room);
}

void hpci_queue_free(struct hpci_queue *queue)
{
    hpci_fd_release(queue->fd);
    HPCI_ARRAY_FREE(&queue->filling.bytes);
    HPCI_ARRAY_FREE(&queue->draining.bytes);
    HPCI_EACH(part, &queue->parts)
        free(*part);
    HPCI_ARRAY_FREE(&queue->parts);
    free(queue->label);
}

bool hpci_queue_is_full(struct hpci_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    bool full = queue->filling.bytes.count >= queue->limit;
    pthread_mutex_unlock(&queue->lock);
    return full;
}

static int put(struct hpci_queue *queue, struct entry *header, const struct hpc_value *values,
               const char *text)
{
    size_t count = values ? queue->columns : 0, text_size = strlen(text) + 1;
    header->size = entry_size(count, text_size);
    pthread_mutex_lock(&queue->lock);
    int status = HPCI_RESERVE(&queue->filling.bytes, queue->filling.bytes.count + header->size);
    if (status == 0) {
        struct entry *entry = (void *)(queue->filling.bytes.items + queue->filling.bytes.count);
        *entry = *header;
        if (values)
            memcpy(entry->values, values, count * sizeof *values);
        memcpy(entry->values + count, text, text_size);
        queue->filling.bytes.count += header->size;
    }
    pthread_mutex_unlock(&queue->lock);
    return status;
}

int hpci_queue_put_label(struct hpci_queue *queue, const char *label)
{
    return put(queue, &(struct entry){.kind = KIND_LABEL}, NULL, label);
}

int hpci_queue_put(struct hpci_queue *queue, const struct hpc_row *row)
{
    struct entry header = {.time = row->time,
                           .seconds = row->seconds,
                           .kind = (int32_t)row->kind,
                           .missed = row->missed,
                           .ends_span = row->ends_span};
    if (row->kind == HPC_ROW_MARK)
        return put(queue, &header, NULL, row->label);
    if (row->part) {
        header.has_part = true;
        header.part_index = row->part->index;
        header.part_id = row->part->id;
        header.part_pid = row->part->pid;
    }
    return put(queue, &header, row->values, row->part ? row->part->name : "");
}

void hpci_queue_announce(struct hpci_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    if (!queue->announced && (queue->filling.bytes.count > 0 || queue->ended)) {
        queue->announced = true;
        eventfd_write(hpci_fd_checked(queue->fd), 1);
    }
    pthread_mutex_unlock(&queue->lock);
}

void hpci_queue_end(struct hpci_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->ended = true;
    pthread_mutex_unlock(&queue->lock);
    hpci_queue_announce(queue);
}

/* Takes the rows that have been announced. Returns whether the stream is over. */
static bool fetch(struct hpci_queue *queue)
{
    HPCI_DEFER_INTERRUPTIONS();
    eventfd_t ignored;
    queue->position = queue->draining.bytes.count = 0;
    pthread_mutex_lock(&queue->lock);
    if (queue->announced) {
        struct hpci_batch filled = queue->filling;
        queue->filling = queue->draining;
        queue->draining = filled;
        /* It stays set for as long as there is a batch to read, or an end to learn of. */
        if (filled.bytes.count == 0 && !queue->ended) {
            queue->announced = false;
            eventfd_read(hpci_fd_checked(queue->fd), &ignored);
        }
    }
    bool over = queue->ended && queue->draining.bytes.count == 0 && queue->filling.bytes.count == 0;
    pthread_mutex_unlock(&queue->lock);
    return over;
}

static const struct hpc_part *keep_part(struct hpci_queue *queue, const struct entry *entry,
                                        const char *name)
{
    size_t index = entry->part_index;
    if (index >= queue->parts.count && HPCI_RESIZE(&queue->parts, index + 1) < 0)
        return NULL;
    struct hpci_queued_part **kept = &queue->parts.items[index];
    if (!*kept && !(*kept = malloc(sizeof **kept)))
        return NULL;
    snprintf((*kept)->name, sizeof(*kept)->name, "%s", name);
    (*kept)->part = (struct hpc_part){(*kept)->name, index, entry->part_id, entry->part_pid};
    return &(*kept)->part;
}

static int keep_label(struct hpci_queue *queue, const struct entry *entry)
{
    free(queue->label);
    queue->label = strdup((const char *)entry->values);
    return queue->label ? 0 : hpci_fail_memory();
}

static int unpack(struct hpci_queue *queue, const struct entry *entry)
{
    bool counts = entry->kind == HPC_ROW_COUNTS;
    const char *text = (const char *)(entry->values + (counts ? queue->columns : 0));
    queue->row = (struct hpc_row){
        .time = entry->time,
        .seconds = entry->seconds,
        .label = !counts        ? text
                 : queue->label ? queue->label
                                : "",
        .part = entry->has_part ? keep_part(queue, entry, text) : NULL,
        .values = counts ? entry->values : NULL,
        .count = counts ? queue->columns : 0,
        .kind = (uint32_t)entry->kind,
        .missed = entry->missed,
        .ends_span = entry->ends_span,
    };
    return entry->has_part && !queue->row.part ? hpci_fail_memory() : 1;
}

int hpci_queue_take(struct hpci_queue *queue, const struct hpc_row **row)
{
    int status = 0;
    while (status == 0) {
        if (queue->position == queue->draining.bytes.count && fetch(queue))
            return -ENODATA;
        if (queue->draining.bytes.count == 0)
            return 0;
        const struct entry *entry = (void *)(queue->draining.bytes.items + queue->position);
        queue->position += entry->size;
        status = entry->kind == KIND_LABEL ? keep_label(queue, entry) : unpack(queue, entry);
    }
    *row = &queue->row;
    return status;
}
