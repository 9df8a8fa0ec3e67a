/* A histogram of how late rows ended, of fixed size and with buckets about 3% wide. */
#ifndef HPCI_COLLECT_JITTER_H
#define HPCI_COLLECT_JITTER_H

#include <stdint.h>

enum {
    HPCI_JITTER_STEP_BITS = 5
};

struct hpci_jitter {
    uint64_t buckets[64 << HPCI_JITTER_STEP_BITS];
    uint64_t count;
    uint64_t max;
};

void hpci_jitter_add(struct hpci_jitter *jitter, uint64_t ns);

/* The upper end of the bucket that holds the 99th percentile. */
uint64_t hpci_jitter_p99(const struct hpci_jitter *jitter);

#endif
