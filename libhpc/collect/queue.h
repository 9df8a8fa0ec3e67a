/* Rows on their way from the collector to its reader. One batch fills while the other is read, and
 * each starts again from its beginning, so memory follows the backlog and not the run's length. */
#ifndef HPCI_COLLECT_QUEUE_H
#define HPCI_COLLECT_QUEUE_H

#include "base/array.h"

#include <hpc/collector.h>
#include <pthread.h>
#include <stdbool.h>

struct hpci_batch {
    HPCI_ARRAY(char) bytes;
};

struct hpci_queued_part;

struct hpci_queue {
    int fd; /* an eventfd, set while there is something to fetch */
    size_t columns;
    size_t limit; /* on a batch's bytes, for rows that can wait */

    pthread_mutex_t lock; /* guards these three */
    struct hpci_batch filling;
    bool announced;
    bool ended;

    /* The reader's own. */
    struct hpci_batch draining;
    size_t position;
    char *label;
    HPCI_ARRAY(struct hpci_queued_part *) parts;
    struct hpc_row row;
};

/* Makes room for about `rows`. Call hpci_queue_free() even if it fails. */
int hpci_queue_init(struct hpci_queue *queue, size_t columns, size_t rows);
void hpci_queue_free(struct hpci_queue *queue);

bool hpci_queue_is_full(struct hpci_queue *queue);

/* These copy what they are given, and grow the batch past its limit if they must. A label holds
 * for the rows of counts that follow it. */
int hpci_queue_put_label(struct hpci_queue *queue, const char *label);
int hpci_queue_put(struct hpci_queue *queue, const struct hpc_row *row);

/* Wakes the reader if there are new rows. */
void hpci_queue_announce(struct hpci_queue *queue);
void hpci_queue_end(struct hpci_queue *queue);

/* Returns 1 with a row, 0 if there is none yet, -ENODATA after the last, or -ENOMEM. */
int hpci_queue_take(struct hpci_queue *queue, const struct hpc_row **row);

#endif
