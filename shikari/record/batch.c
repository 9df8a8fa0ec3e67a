#include "shikari/record/batch.h"

#include "cli/exit.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum {
    BLOCK_SIZE = 512 * 1024, /* no part of a record exceeds 64 KiB */
    MOST_SPARES = 16,
    ALIGNMENT = 8,
};

struct batch_block {
    struct batch_block *next;
    size_t used;
};

struct batch_item {
    struct hpc_record record;
    size_t sampler;
    struct batch_item *next;
};

/* Populated at once where there is time: a system-wide profile of page faults samples the faults on
 * a block, which needs more memory in turn. */
static struct batch_block *map_block(bool populated)
{
    void *block = mmap(NULL, BLOCK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | (populated ? MAP_POPULATE : 0), -1, 0);

    return must(block == MAP_FAILED ? NULL : block);
}

static void add_block(struct batch *batch)
{
    struct batch_block *block = batch->spares ? batch->spares : map_block(!batch->grows_gradually);

    batch->spares = block->next;
    *block = (struct batch_block){.next = batch->blocks, .used = sizeof *block};
    batch->blocks = block;
    batch->size += BLOCK_SIZE;
}

static void *copy(struct batch *batch, const void *bytes, size_t size)
{
    if (!bytes)
        return NULL;
    if (!batch->blocks || batch->blocks->used + size > BLOCK_SIZE)
        add_block(batch);
    void *place = (char *)batch->blocks + batch->blocks->used;
    batch->blocks->used += roundup(size, ALIGNMENT);
    return memcpy(place, bytes, size);
}

static const char *copy_text(struct batch *batch, const char *text)
{
    return text ? copy(batch, text, strlen(text) + 1) : NULL;
}

static const struct hpc_mapping *copy_mapping(struct batch *batch, const struct hpc_mapping *given)
{
    struct hpc_mapping *mapping = copy(batch, given, sizeof *given);

    if (mapping) {
        mapping->path = copy_text(batch, mapping->path);
        mapping->build_id = copy(batch, mapping->build_id, mapping->build_id_bytes);
    }
    return mapping;
}

static const struct hpc_sample *copy_sample(struct batch *batch, const struct hpc_sample *given)
{
    struct hpc_sample *sample = copy(batch, given, sizeof *given);
    const size_t word = sizeof(uint64_t);

    if (sample) {
        sample->kernel_chain = copy(batch, sample->kernel_chain, sample->kernel_depth * word);
        sample->user_chain = copy(batch, sample->user_chain, sample->user_depth * word);
        sample->registers = copy(batch, sample->registers, sample->register_count * word);
        sample->stack = copy(batch, sample->stack, sample->stack_bytes);
        sample->fields = copy(batch, sample->fields, sample->field_bytes);
    }
    return sample;
}

void batch_add(struct batch *batch, size_t sampler, const struct hpc_record *record)
{
    struct batch_item *item =
        copy(batch, &(struct batch_item){.record = *record, .sampler = sampler}, sizeof *item);

    item->record.name = copy_text(batch, record->name);
    item->record.mapping = copy_mapping(batch, record->mapping);
    item->record.sample = copy_sample(batch, record->sample);
    *(batch->last ? &batch->last->next : &batch->first) = item;
    batch->last = item;
}

/* Empties the batch, and gives back what a burst took beyond `spare_count` blocks. */
static void recycle(struct batch *batch, size_t spare_count)
{
    struct batch_block *lists[] = {batch->blocks, batch->spares};

    *batch = (struct batch){0};
    for (size_t i = 0; i < 2; i++)
        for (struct batch_block *block = lists[i], *next; block; block = next) {
            next = block->next;
            if (spare_count == 0) {
                munmap(block, BLOCK_SIZE);
                continue;
            }
            spare_count--;
            block->next = batch->spares;
            batch->spares = block;
        }
}

int batch_empty(struct batch *batch, batch_take_fn *take, void *context)
{
    int status = 0;

    for (; batch->first && status >= 0; batch->first = batch->first->next)
        if ((status = take(context, batch->first->sampler, &batch->first->record)) == BATCH_LATER)
            return status;
    recycle(batch, batch->grows_gradually ? SIZE_MAX : MOST_SPARES);
    return status;
}

void batch_free(struct batch *batch)
{
    recycle(batch, 0);
}
