/* The samples of a profile, thread by thread. */
#ifndef SHIKARI_READ_ANALYZE_LANES_H
#define SHIKARI_READ_ANALYZE_LANES_H

#include "shikari/read/analyze/mining.h"

struct lane {
    const struct thread *thread;
    uint32_t *samples; /* in order of time */
    uint32_t count;
    uint64_t weight;
};

/* The threads that have samples, costliest first. */
struct lanes {
    struct lane *items;
    uint32_t count;
    uint32_t *samples;
};

void lanes_build(const struct mined *mined, struct lanes *lanes);
void lanes_free(struct lanes *lanes);

/* The thread's name, or else its process's. */
const char *lane_name(const struct mined *mined, const struct lane *lane);

/* The usual time in ns from one of its samples to the next: the median; 0 if there is but one. */
uint64_t lane_interval(const struct mined *mined, const struct lane *lane);

#endif
