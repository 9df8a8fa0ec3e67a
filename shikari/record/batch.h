/* Copies of a sampler's records, packed one after another. */
#ifndef SHIKARI_RECORD_BATCH_H
#define SHIKARI_RECORD_BATCH_H

#include "base/array.h"

#include <hpc/sampler.h>

/* All zero is empty. */
struct batch {
    HPCI_ARRAY(uint8_t) bytes;
};

void batch_add(struct batch *batch, const struct hpc_record *record);

/* Hands each record to `take`, until that fails, and forgets them all. */
int batch_empty(struct batch *batch, int (*take)(void *context, const struct hpc_record *record),
                void *context);

void batch_free(struct batch *batch);

#endif
