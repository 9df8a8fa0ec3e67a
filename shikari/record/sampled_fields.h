/* Keeps the fields of the tracepoints that a recording samples, as details. */
#ifndef SHIKARI_RECORD_SAMPLED_FIELDS_H
#define SHIKARI_RECORD_SAMPLED_FIELDS_H

#include "base/map.h"
#include "shikari/record/sampling.h"
#include "shikari/record/tracepoint.h"

struct field_detail {
    char name[80];
    struct hpci_buffer value; /* of the latest sample */
    struct hpci_map seen;     /* the hashes of its values */
    bool is_full;
};

struct kept_field {
    struct tracepoint_field field;
    size_t event, detail;
};

/* All zero keeps none. */
struct sampled_fields {
    struct field_detail details[RECORDER_MAX_DETAILS];
    size_t detail_count;
    HPCI_ARRAY(struct kept_field) kept;
};

/* Declares the recording's first details, and notes the fields that it cannot keep. Fields of one
 * name share a detail. */
void sampled_fields_declare(struct sampled_fields *fields, const struct sampling *sampling);

/* For a sample of the event `current`. The texts last until the next call. */
void sampled_fields_fill(struct sampled_fields *fields, const struct sampling *sampling,
                         const struct hpc_sample *sample, const char **details);

void sampled_fields_free(struct sampled_fields *fields);

#endif
