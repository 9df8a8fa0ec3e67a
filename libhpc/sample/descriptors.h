/* A sampler's descriptors and rings: each request, opened on every thread and CPU of the target. */
#ifndef HPCI_SAMPLE_DESCRIPTORS_H
#define HPCI_SAMPLE_DESCRIPTORS_H

#include "base/map.h"
#include "sample/attributes.h"
#include "sample/merge.h"

/* The ring that all of one role's events on a CPU, or on a thread, write to. */
struct hpci_sample_ring {
    struct hpci_merge_queue queue; /* first, so that the merge's queues lead back here */
    enum hpci_record_role role;    /* switches share the sideband's */
    uint64_t sample_type;
    int owner; /* the descriptor that mapped it */
};

struct hpci_descriptor {
    int fd;
    enum hpci_record_role role;
};

/* All zero is not attached. */
struct hpci_descriptors {
    /* In the order of the roles, as the kernel accepted them. */
    HPCI_ARRAY(struct hpci_sample_attr) requests;
    HPCI_ARRAY(struct hpci_descriptor) list;
    struct hpci_merge merge; /* its queues are the rings */
    struct hpci_map rings;   /* from role and place to an index in merge.queues, plus one */
    struct hpci_sizes sizes;
    bool cramped;
    bool has_switch_stacks;
};

/* Opens every event, and shrinks the rings until they may be locked. Only the sideband event, which
 * reports mappings and threads, starts enabled. */
int hpci_descriptors_open(struct hpci_descriptors *descriptors,
                          const struct hpci_sampled_event *sampled,
                          const struct hpc_sampler_opts *opts);

/* `forked`: the caller is a child, which has the descriptors but not the mappings. */
void hpci_descriptors_close(struct hpci_descriptors *descriptors, bool forked);

#endif
