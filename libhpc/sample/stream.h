/* The reading side of a sampler: waiting for records, handing them out, and counting them. */
#ifndef HPCI_SAMPLE_STREAM_H
#define HPCI_SAMPLE_STREAM_H

#include "sample/descriptors.h"
#include "sample/execs.h"
#include "sample/existing.h"

enum hpci_round {
    HPCI_ROUND_NONE,
    HPCI_ROUND_WAITING,  /* begun by a call with a timeout */
    HPCI_ROUND_DRAINING, /* begun by a call without one, which is told of its end */
};

/* Set the first three and `epoll` to -1, and leave the rest zero. */
struct hpci_stream {
    const struct hpci_sampled_event *sampled;
    struct hpci_descriptors *descriptors;
    const hpc_target *target;
    int epoll;
    struct hpci_existing existing; /* goes out first */
    struct hpci_execs execs;
    enum hpci_round round;
    struct hpci_decoded current;
    uint64_t samples, throttles;
    uint64_t lost_samples, lost_others; /* as the rings have reported */
    uint64_t inferred_lost;
    uint64_t dropped_by_hardware;
};

int hpci_stream_open(struct hpci_stream *stream);
void hpci_stream_close(struct hpci_stream *stream);

/* Puts the next record in `current`, by the rules of hpc_sampler_next(). */
bool hpci_stream_next(struct hpci_stream *stream, int timeout_ms);

/* Fills in the counts. */
void hpci_stream_account(struct hpci_stream *stream, struct hpc_sampler_info *info);

#endif
