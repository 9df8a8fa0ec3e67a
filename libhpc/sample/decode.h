/* The kernel's records, as sample/attributes.c asks for them, turned into the public ones. */
#ifndef HPCI_SAMPLE_DECODE_H
#define HPCI_SAMPLE_DECODE_H

#include "sample/registers.h"

#include <hpc/sampler.h>
#include <linux/perf_event.h>
#include <stdbool.h>

/* A record and what it points to, beyond the kernel's own bytes. */
struct hpci_decoded {
    struct hpc_record record;
    struct hpc_sample sample;
    struct hpc_mapping mapping;
    uint64_t registers[HPCI_REGISTER_COUNT];
};

/* 0 for a record too short to have one. */
uint64_t hpci_record_time(const struct perf_event_header *header);

/* `sample_type` is that of the ring's samples; a sample without a period of its own gets 0.
 * Returns false for a record that has no public form, or is malformed. */
bool hpci_decode(const struct perf_event_header *header, uint64_t sample_type,
                 struct hpci_decoded *out);

#endif
