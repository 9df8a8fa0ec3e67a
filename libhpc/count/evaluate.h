/* From words to values: scaling, coverage, and the sums over places. Nothing here allocates. */
#ifndef HPCI_COUNT_EVALUATE_H
#define HPCI_COUNT_EVALUATE_H

#include "count/set.h"

/* Finds out whether the set can take the short way. Call it once the places and columns are made.
 */
void hpci_evaluate_prepare(hpc_counters *set);

/* Fills the first `count` columns, for one part or with HPCI_NO_PART for all. Levels come from
 * `latest`, which may be NULL. It leaves the inputs' values in the set, unless that is `direct`. */
void hpci_evaluate(hpc_counters *set, const uint64_t *span, const uint64_t *latest, size_t part,
                   struct hpc_value *values, size_t count);

#endif
