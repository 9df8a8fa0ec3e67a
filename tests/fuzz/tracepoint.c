/* The fields of a tracepoint's sample. The first bytes say where a field lies in the rest. */
#include "shikari/record/tracepoint.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 5)
        return 0;
    const struct tracepoint_field field = {.form = (enum field_form)(data[0] % 4),
                                           .place = (enum field_place)(data[1] % 3),
                                           .offset = data[2],
                                           .size = data[3],
                                           .element_size = 1U << data[4] % 4};
    const struct hpc_sample sample = {.fields = data + 5, .field_bytes = size - 5};
    struct hpci_buffer text = {0};

    tracepoint_number(&field, &sample);
    tracepoint_print(&text, &field, &sample);
    hpci_buffer_free(&text);
    return 0;
}
