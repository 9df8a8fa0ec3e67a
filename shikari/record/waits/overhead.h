/* What it costs the target to have its waits recorded. */
#ifndef SHIKARI_RECORD_WAITS_OVERHEAD_H
#define SHIKARI_RECORD_WAITS_OVERHEAD_H

#include "shikari/record/source.h"

/* All zero is none. */
struct overhead {
    uint64_t switches;
    uint64_t stack_ns; /* that the kernel spent on their stacks */
};

/* The kernel stamps a switch's sample, takes the stack, and then stamps the switch itself. */
void overhead_add_switch(struct overhead *overhead, uint64_t sampled_at, uint64_t switched_at);

struct overhead_context {
    uint64_t cpu_ns, elapsed_ns; /* of the target, while it was followed */
    bool has_wakers;
};

/* Makes a note if the overhead is large. */
void overhead_note(const struct overhead *overhead, struct overhead_context context,
                   struct recorder *recorder);

#endif
