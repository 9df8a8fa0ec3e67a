/* The kernel's records. Whatever the decoder points at must lie inside the record. */
#include "sample/decode.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static volatile size_t sink;

static void touch(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sink += ((const uint8_t *)bytes)[i];
}

static void touch_all(const struct hpc_record *record)
{
    if (record->name)
        sink += strlen(record->name);
    if (record->mapping) {
        sink += strlen(record->mapping->path);
        touch(record->mapping->build_id, record->mapping->build_id_bytes);
    }
    if (record->sample) {
        touch(record->sample->kernel_chain, 8 * record->sample->kernel_depth);
        touch(record->sample->user_chain, 8 * record->sample->user_depth);
        touch(record->sample->registers, 8 * record->sample->register_count);
        touch(record->sample->stack, record->sample->stack_bytes);
        touch(record->sample->fields, record->sample->field_bytes);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct hpci_decoded decoded;

    size = size > UINT16_MAX ? 0 : size / 8 * 8;
    struct perf_event_header *header = size ? malloc(size) : NULL;
    if (!header)
        return 0;
    memcpy(header, data, size);
    /* The ring vouches for the size, so its bits are free to choose the sample's fields. */
    uint64_t sample_type = header->size;
    header->size = (uint16_t)size;
    if (hpci_decode(header, sample_type, &decoded))
        touch_all(&decoded.record);
    free(header);
    return 0;
}
