/* Rows that an event ends: the kernel samples each thread's whole group at every period. */
#ifndef HPCI_COLLECT_EVENT_ROWS_H
#define HPCI_COLLECT_EVENT_ROWS_H

#include "collect/rows.h"

/* Call it just after the set's start. */
void hpci_event_rows_begin(struct hpci_rows *rows);

/* Queues a row for each waiting sample while there is room, and the last row of each thread that
 * has ended. Counts the periods in `stats`. */
int hpci_event_rows_drain(struct hpci_rows *rows, struct hpc_collector_stats *stats);

/* Stops the set, and queues all that remains. */
int hpci_event_rows_stop(struct hpci_rows *rows, struct hpc_collector_stats *stats);

#endif
