#include "shikari/record/waits/overhead.h"

#include "base/clock.h"
#include "base/number.h"

#include <sys/param.h>

/* Beyond this, a hypervisor has taken the CPU meanwhile. */
#define LONGEST_STACK (50 * HPCI_MICROSECOND)
#define LEAST_NOTED (10 * HPCI_MILLISECOND)

enum {
    LARGE_PERCENT = 5 /* both of the CPU time and of the elapsed time */
};

void overhead_add_switch(struct overhead *overhead, uint64_t sampled_at, uint64_t switched_at)
{
    if (!sampled_at || switched_at < sampled_at)
        return;
    overhead->switches++;
    overhead->stack_ns += MIN(switched_at - sampled_at, LONGEST_STACK);
}

/* The other records, and the recorder's own work, cost more that cannot be told from here. */
void overhead_note(const struct overhead *overhead, struct overhead_context context,
                   struct recorder *recorder)
{
    const uint64_t cost = overhead->stack_ns;

    if (cost < LEAST_NOTED || cost > context.cpu_ns ||
        100 * cost < LARGE_PERCENT * MAX(context.cpu_ns, context.elapsed_ns))
        return;
    recorder_note(
        recorder,
        "Recording slowed the program: the stacks of its %s switches alone took %s, or "
        "%.0f%% of its CPU time, so short waits look longer than they are; %s.",
        hpci_format_grouped(overhead->switches).text, hpci_format_duration((double)cost).text,
        100 * (double)cost / (double)context.cpu_ns,
        context.has_wakers
            ? "--preset wall, which has no wakers, costs less, and so does --stack-size 1k"
            : "--stack-size 1k costs less");
}
