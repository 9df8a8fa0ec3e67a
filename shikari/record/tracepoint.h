/* The fields of a tracepoint: where each lies in a sample, and its value as text. */
#ifndef SHIKARI_RECORD_TRACEPOINT_H
#define SHIKARI_RECORD_TRACEPOINT_H

#include "base/array.h"
#include "base/buffer.h"

#include <hpc/sampler.h>

enum field_form {
    FORM_UNSIGNED,
    FORM_SIGNED,
    FORM_POINTER,
    FORM_TEXT,
};

enum field_place {
    PLACE_FIXED,
    PLACE_ABSOLUTE, /* `offset` has 16 bits of the real offset, and then 16 of the size */
    PLACE_RELATIVE, /* likewise, but the real offset counts from the end of those */
};

struct tracepoint_field {
    char name[64];
    enum field_form form;
    enum field_place place;
    uint32_t offset, size;
    uint32_t element_size; /* of a number: 1, 2, 4 or 8. An array has several */
};

typedef HPCI_ARRAY(struct tracepoint_field) tracepoint_fields;

/* Appends the fields of a sampler that was opened with HPC_SAMPLER_FIELDS: its own, or with
 * `common` those that every tracepoint has. Fails if its samples will have none. */
int tracepoint_read_fields(const struct hpc_sampler_info *info, bool common,
                           tracepoint_fields *fields);

/* The first number of the field, or 0 if the sample is too short. */
uint64_t tracepoint_number(const struct tracepoint_field *field, const struct hpc_sample *sample);

/* Appends text as it is, a pointer in hexadecimal, and an array with spaces between its numbers. */
void tracepoint_print(struct hpci_buffer *out, const struct tracepoint_field *field,
                      const struct hpc_sample *sample);

#endif
