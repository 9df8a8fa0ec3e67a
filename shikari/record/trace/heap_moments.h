/* Keeps the heaps of all processes as they stand now, for --at. The hard part is realloc, which
 * takes its block out of the heap before it says what became of it. */
#ifndef SHIKARI_RECORD_TRACE_HEAP_MOMENTS_H
#define SHIKARI_RECORD_TRACE_HEAP_MOMENTS_H

#include "shikari/record/trace/tracer.h"

/* A thread's last realloc. The `data` of a traced_thread begins with it. */
struct last_realloc {
    bool has_block;
    uint64_t address, block;
    bool is_open;   /* it has not returned */
    uint64_t round; /* in which it began */
};

/* Zero it to begin with. */
struct heap_moments {
    uint64_t round;         /* each moment begins one */
    uint32_t open, awaited; /* the reallocs of this round, and of the one before */
};

/* For each change that a thread makes, and its end. `begins` says that it is a realloc's start. */
static inline void heap_moments_follow(struct heap_moments *moments, struct last_realloc *resize,
                                       bool begins)
{
    if (resize->is_open && resize->round == moments->round)
        moments->open--;
    else if (resize->is_open && resize->round + 1 == moments->round && moments->awaited)
        moments->awaited--;
    moments->open += begins;
    resize->is_open = begins;
    resize->round = moments->round;
}

/* Gives the recorder the holdings for its next moment. `drain` must bring the heaps up to date. */
void heap_moments_take(struct heap_moments *moments, struct tracer *tracer,
                       void (*drain)(struct tracer *tracer));

#endif
