/* Merges rows into longer ones. No row is divided, and none is merged across the end of a span. */
#ifndef MONSTER_DATA_COARSEN_H
#define MONSTER_DATA_COARSEN_H

#include "monster/data/merge.h"

struct coarsen;

struct coarsen *coarsen_new(const struct run *run, uint64_t interval_ns, row_handler *handler,
                            void *context);

/* A row_handler, with the coarsen as its context. Marks pass straight through. */
void coarsen_add(void *context, const struct row *row);

/* Passes on the rows in hand if their span has ended or, with `finished`, in any case. */
void coarsen_flush(struct coarsen *coarsen, bool finished);

void coarsen_free(struct coarsen *coarsen);

#endif
