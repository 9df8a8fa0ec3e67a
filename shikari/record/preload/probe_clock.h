/* CLOCK_MONOTONIC for probes. Most of clock_gettime's cost is a fence that they do not need, so
 * between readings of it the time is carried on by the time-stamp counter. */
#ifndef SHIKARI_RECORD_PRELOAD_PROBE_CLOCK_H
#define SHIKARI_RECORD_PRELOAD_PROBE_CLOCK_H

#include "base/clock.h"
#include "shikari/record/preload/channel.h"

#if defined(__x86_64__)

enum {
    LEARNING_TICKS = 20 * 1000,
    LONGEST_STRETCH_TICKS = 1000 * 1000,
};

struct clock_reading {
    uint64_t ticks, ns;
};

static THREAD_LOCAL struct {
    struct clock_reading first, last;
    uint64_t stretch;   /* ticks for which `last` may be used */
    uint64_t ns_a_tick; /* times 2^32 */
} probe_clock;

/* The rate is known better as the thread runs on, so the stretches grow. */
static __attribute__((noinline)) uint64_t probe_clock_renew(void)
{
    const struct clock_reading now = {.ns = hpci_now(), .ticks = __builtin_ia32_rdtsc()};

    if (!probe_clock.first.ns)
        probe_clock.first = now;
    const uint64_t ticks = now.ticks - probe_clock.first.ticks;
    if (arena->steady_ticks && ticks > LEARNING_TICKS) {
        probe_clock.ns_a_tick =
            (uint64_t)((double)(now.ns - probe_clock.first.ns) / (double)ticks * 0x1p32);
        probe_clock.stretch = ticks < LONGEST_STRETCH_TICKS ? ticks : LONGEST_STRETCH_TICKS;
        probe_clock.last = now;
    }
    return now.ns;
}

static inline uint64_t probe_clock_now(void)
{
    const uint64_t ticks = __builtin_ia32_rdtsc() - probe_clock.last.ticks;

    if (ticks >= probe_clock.stretch)
        return probe_clock_renew();
    return probe_clock.last.ns + (ticks * probe_clock.ns_a_tick >> 32);
}

#else

static inline uint64_t probe_clock_now(void)
{
    return hpci_now();
}

#endif
#endif
