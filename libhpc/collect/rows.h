/* Turns a set's laps into queued rows. */
#ifndef HPCI_COLLECT_ROWS_H
#define HPCI_COLLECT_ROWS_H

#include "collect/queue.h"
#include "count/set.h"

struct hpci_rows {
    hpc_counters *set;
    struct hpci_queue queue;
    struct hpc_value *values; /* one row's */
    uint64_t origin;          /* the first start */
};

/* Seconds from the origin. */
double hpci_rows_time(const struct hpci_rows *rows, uint64_t ns);

/* Queues one part's row, or the set's, from the lap that ended at `end`. `row` gives its `missed`
 * and `ends_span`. */
int hpci_rows_put(struct hpci_rows *rows, size_t part, uint64_t end, struct hpc_row row);

/* Queues the last lap's rows for all parts that were there during it. */
int hpci_rows_put_lap(struct hpci_rows *rows, struct hpc_row row);

/* Whether the part "other" holds nothing in the last lap but a remainder of 0. */
bool hpci_rows_is_empty_rest(const hpc_counters *set, size_t part);

#endif
