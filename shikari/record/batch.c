#include "shikari/record/batch.h"

#include "cli/exit.h"

#include <string.h>
#include <sys/param.h>

enum {
    ALIGNMENT = 8,
    LARGEST_KEPT = 16 * 1024 * 1024, /* of the memory that a burst took */
};

/* A record is stored with each thing that it points to after it. The stored pointers say only
 * whether they were NULL, because the batch moves as it grows. */
static void put(struct batch *batch, const void *bytes, size_t size)
{
    if (!bytes)
        return;
    or_die(HPCI_RESERVE(&batch->bytes, batch->bytes.count + size + ALIGNMENT));
    memcpy(batch->bytes.items + batch->bytes.count, bytes, size);
    batch->bytes.count += roundup(size, ALIGNMENT);
}

static void put_text(struct batch *batch, const char *text)
{
    put(batch, text, text ? strlen(text) + 1 : 0);
}

void batch_add(struct batch *batch, const struct hpc_record *record)
{
    const struct hpc_sample *sample = record->sample;
    const struct hpc_mapping *mapping = record->mapping;

    put(batch, record, sizeof *record);
    put_text(batch, record->name);
    if (mapping) {
        put(batch, mapping, sizeof *mapping);
        put_text(batch, mapping->path);
        put(batch, mapping->build_id, mapping->build_id_bytes);
    }
    if (sample) {
        put(batch, sample, sizeof *sample);
        put(batch, sample->kernel_chain, sample->kernel_depth * sizeof(uint64_t));
        put(batch, sample->user_chain, sample->user_depth * sizeof(uint64_t));
        put(batch, sample->registers, sample->register_count * sizeof(uint64_t));
        put(batch, sample->stack, sample->stack_bytes);
    }
}

static void *get(uint8_t **at, const void *was, size_t size)
{
    if (!was)
        return NULL;
    *at += roundup(size, ALIGNMENT);
    return *at - roundup(size, ALIGNMENT);
}

static const char *get_text(uint8_t **at, const char *was)
{
    return get(at, was, was ? strlen((const char *)*at) + 1 : 0);
}

static const struct hpc_record *get_record(uint8_t **at)
{
    struct hpc_record *record = get(at, at, sizeof *record);

    record->name = get_text(at, record->name);
    struct hpc_mapping *mapping = get(at, record->mapping, sizeof *mapping);
    if (mapping) {
        mapping->path = get_text(at, mapping->path);
        mapping->build_id = get(at, mapping->build_id, mapping->build_id_bytes);
    }
    struct hpc_sample *sample = get(at, record->sample, sizeof *sample);
    if (sample) {
        sample->kernel_chain =
            get(at, sample->kernel_chain, sample->kernel_depth * sizeof(uint64_t));
        sample->user_chain = get(at, sample->user_chain, sample->user_depth * sizeof(uint64_t));
        sample->registers = get(at, sample->registers, sample->register_count * sizeof(uint64_t));
        sample->stack = get(at, sample->stack, sample->stack_bytes);
    }
    record->mapping = mapping;
    record->sample = sample;
    return record;
}

int batch_empty(struct batch *batch, int (*take)(void *context, const struct hpc_record *record),
                void *context)
{
    uint8_t *at = batch->bytes.items;
    int status = 0;

    while (status >= 0 && at && at < batch->bytes.items + batch->bytes.count)
        status = take(context, get_record(&at));
    if (batch->bytes.capacity > LARGEST_KEPT && batch->bytes.count < LARGEST_KEPT / 4)
        batch_free(batch);
    batch->bytes.count = 0;
    return status;
}

void batch_free(struct batch *batch)
{
    HPCI_ARRAY_FREE(&batch->bytes);
}
