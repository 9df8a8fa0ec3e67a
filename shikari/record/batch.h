/* Copies of a sampler's records, packed one after another. */
#ifndef SHIKARI_RECORD_BATCH_H
#define SHIKARI_RECORD_BATCH_H

#include <hpc/sampler.h>
#include <stdbool.h>

struct batch_block;
struct batch_item;

/* All zero is empty. */
struct batch {
    struct batch_block *blocks, *spares; /* each list has its newest first */
    struct batch_item *first, *last;
    size_t size; /* of the blocks in use */
    /* Takes memory a page at a time and keeps it, so that no single call is long. */
    bool grows_gradually;
};

/* `sampler` is the index of the one that made the record. */
typedef int batch_take_fn(void *context, size_t sampler, const struct hpc_record *record);

void batch_add(struct batch *batch, size_t sampler, const struct hpc_record *record);

enum {
    BATCH_LATER = 1
};

/* Hands each record to `take`, until that fails, and forgets them all. If `take` returns
 * BATCH_LATER, so does this, and that record and the rest stay for the next call. */
int batch_empty(struct batch *batch, batch_take_fn *take, void *context);

void batch_free(struct batch *batch);

#endif
