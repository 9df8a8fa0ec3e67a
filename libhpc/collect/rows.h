/* Turns a set's intervals into queued rows. */
#ifndef HPCI_COLLECT_ROWS_H
#define HPCI_COLLECT_ROWS_H

#include "collect/queue.h"
#include "count/periods.h"

struct hpci_rows {
    hpc_counters *set;
    struct hpci_queue queue;
    struct hpc_value *values; /* one row's */
    uint64_t origin;          /* the first start */
    bool by_event;
};

/* Seconds from the origin. */
double hpci_rows_time(const struct hpci_rows *rows, uint64_t ns);

/* Queues a row for each part that was there in the last interval. `row` gives their `missed` and
 * `ends_span`. */
int hpci_rows_put_interval(struct hpci_rows *rows, struct hpc_row row);

/* For rows by event: hpci_periods_drain() and hpci_periods_stop() into the queue. They count the
 * periods in `stats`. */
int hpci_rows_drain_periods(struct hpci_rows *rows, struct hpc_collector_stats *stats);
int hpci_rows_stop_periods(struct hpci_rows *rows, struct hpc_collector_stats *stats);

#endif
