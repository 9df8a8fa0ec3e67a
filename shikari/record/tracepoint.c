#include "shikari/record/tracepoint.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum {
    MOST_ELEMENTS = 32
};

struct bytes {
    const uint8_t *start;
    size_t size;
};

static struct bytes slice(const struct hpc_sample *sample, size_t offset, size_t size)
{
    if (!sample->fields || offset + size > sample->field_bytes)
        return (struct bytes){0};
    return (struct bytes){(const uint8_t *)sample->fields + offset, size};
}

static struct bytes bytes_of(const struct tracepoint_field *field, const struct hpc_sample *sample)
{
    uint16_t location[2];

    if (field->place == PLACE_FIXED)
        return slice(sample, field->offset, field->size);
    const struct bytes own = slice(sample, field->offset, sizeof location);
    if (!own.start)
        return own;
    memcpy(location, own.start, sizeof location);
    const size_t base = field->place == PLACE_RELATIVE ? field->offset + sizeof location : 0;
    return slice(sample, base + location[0], location[1]);
}

/* Both architectures are little-endian. */
static uint64_t number_at(const struct tracepoint_field *field, const uint8_t *start)
{
    const uint64_t sign =
        field->form == FORM_SIGNED ? 1ULL << (8 * field->element_size - 1) % 64 : 0;
    uint64_t number = 0;

    memcpy(&number, start, field->element_size);
    return (number ^ sign) - sign;
}

uint64_t tracepoint_number(const struct tracepoint_field *field, const struct hpc_sample *sample)
{
    const struct bytes bytes = bytes_of(field, sample);

    return bytes.start && bytes.size >= field->element_size ? number_at(field, bytes.start) : 0;
}

static void print_number(struct hpci_buffer *out, enum field_form form, uint64_t number)
{
    if (form == FORM_SIGNED)
        hpci_buffer_printf(out, "%" PRId64, (int64_t)number);
    else if (form == FORM_POINTER)
        hpci_buffer_printf(out, "0x%" PRIx64, number);
    else
        hpci_buffer_printf(out, "%" PRIu64, number);
}

void tracepoint_print(struct hpci_buffer *out, const struct tracepoint_field *field,
                      const struct hpc_sample *sample)
{
    const struct bytes bytes = bytes_of(field, sample);
    const size_t count = bytes.size / field->element_size;

    if (field->form == FORM_TEXT && bytes.size) {
        hpci_buffer_add(out, bytes.start, strnlen((const char *)bytes.start, bytes.size));
        return;
    }
    for (size_t i = 0; i < MIN(count, (size_t)MOST_ELEMENTS); i++) {
        hpci_buffer_text(out, i ? " " : "");
        print_number(out, field->form, number_at(field, bytes.start + i * field->element_size));
    }
    hpci_buffer_text(out, count > MOST_ELEMENTS ? " ..." : "");
}
