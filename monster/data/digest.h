/* All that is remembered of a run's rows, in memory that does not grow with their number: totals,
 * distributions, timelines and labels. The parts of one interval count as one row here. */
#ifndef MONSTER_DATA_DIGEST_H
#define MONSTER_DATA_DIGEST_H

#include "cli/chart.h"
#include "monster/data/distribution.h"
#include "monster/data/merge.h"
#include "monster/data/timeline.h"

enum {
    DIGEST_MAX_LABELS = 512
};

struct column_digest {
    struct distribution values;
    struct moments paces;      /* what the timeline takes, over whole intervals only */
    struct timeline *timeline; /* NULL unless digest_follow() asked for it */
    uint32_t flags;            /* of any row that had a value */
};

struct digest {
    const struct run *run;
    struct merge parts;
    struct column_digest *columns;
    struct hpc_value *totals;    /* once finished; a level is at its peak */
    struct distribution lengths; /* of the rows, in seconds */
    uint64_t rows;
    uint64_t length_ns; /* the time measured */
    uint64_t missed;
    HPCI_ARRAY(struct chart_note) labels; /* spans and marks, in seconds */
    bool labels_overflowed;

    struct row pending; /* the sum of one interval's parts so far */
    struct hpc_value *pending_values;
    bool *pending_holes; /* a multiplexed column was missing from a part */
    bool follows_whole_row;
    bool has_pending;
    uint64_t latest_ns;
    size_t open_span; /* 1 + the label that the next row may extend, or 0 */
};

struct digest *digest_new(const struct run *run);
void digest_free(struct digest *digest);

/* Keeps a timeline of the column. Call before the first row. */
void digest_follow(struct digest *digest, size_t column);

/* A row_handler, with the digest as its context. */
void digest_add(void *context, const struct row *row);

/* Fills in the totals. */
void digest_finish(struct digest *digest, const struct ending *ending);

/* Whether timelines hold the column per second, so that rows of unequal length compare. */
bool digest_is_rate(const struct digest *digest, size_t column);

/* What one run comes to: the mean of a repeated command's runs, or else the total. The error of a
 * total is taken from how its rows vary, which says nothing of how another run would. */
struct estimate digest_estimate(const struct digest *digest, size_t index);
struct estimate digest_estimate_seconds(const struct digest *digest);

#endif
