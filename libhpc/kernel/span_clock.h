/* The cheapest steady clock, in ns, for the lengths of spans. Its zero means nothing. */
#ifndef HPCI_KERNEL_SPAN_CLOCK_H
#define HPCI_KERNEL_SPAN_CLOCK_H

#include "base/clock.h"

struct hpci_span_clock {
    uint64_t ns_per_tick; /* times 2^32; 0 to use CLOCK_MONOTONIC */
};

/* arm64's timer is steady and the same on all CPUs by architecture, and reading it directly saves
 * 60 instructions. Nothing promises as much of x86's. */
static inline struct hpci_span_clock hpci_span_clock_new(void)
{
    uint64_t hertz = 0;
#if defined(__aarch64__)
    __asm__("mrs %0, cntfrq_el0" : "=r"(hertz));
#endif
    return (struct hpci_span_clock){hertz ? (HPCI_SECOND << 32) / hertz : 0};
}

static inline uint64_t hpci_span_clock_now(const struct hpci_span_clock *clock)
{
#if defined(__aarch64__)
    if (__builtin_expect(clock->ns_per_tick != 0, 1)) {
        uint64_t ticks;
        __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
        return (uint64_t)((__uint128_t)ticks * clock->ns_per_tick >> 32);
    }
#else
    (void)clock;
#endif
    return hpci_now();
}

#endif
