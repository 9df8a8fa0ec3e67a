#include "collect/jitter.h"

enum {
    STEPS = 1 << HPCI_JITTER_STEP_BITS
};

/* Small values have a bucket each; from there on, each doubling has STEPS of them. */
static unsigned bucket_of(uint64_t ns)
{
    if (ns < STEPS)
        return (unsigned)ns;
    unsigned shift = 63 - (unsigned)__builtin_clzll(ns) - HPCI_JITTER_STEP_BITS;
    return shift * STEPS + (unsigned)(ns >> shift);
}

static uint64_t upper_end(unsigned bucket)
{
    if (bucket < STEPS)
        return bucket;
    unsigned shift = bucket / STEPS - 1;
    return ((uint64_t)(bucket % STEPS + STEPS + 1) << shift) - 1;
}

void hpci_jitter_add(struct hpci_jitter *jitter, uint64_t ns)
{
    jitter->buckets[bucket_of(ns)]++;
    jitter->count++;
    if (ns > jitter->max)
        jitter->max = ns;
}

uint64_t hpci_jitter_p99(const struct hpci_jitter *jitter)
{
    uint64_t wanted = jitter->count - jitter->count / 100, seen = jitter->buckets[0];
    unsigned bucket = 0;
    while (seen < wanted)
        seen += jitter->buckets[++bucket];
    return upper_end(bucket) < jitter->max ? upper_end(bucket) : jitter->max;
}
