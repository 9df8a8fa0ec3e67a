/* What to ask the kernel for, and what to give up when it refuses. */
#ifndef HPCI_SAMPLE_ATTRIBUTES_H
#define HPCI_SAMPLE_ATTRIBUTES_H

#include "event/event.h"
#include "sample/sizing.h"

enum hpci_record_role {
    HPCI_ROLE_SAMPLES,
    HPCI_ROLE_SIDEBAND, /* mappings, names, forks and exits */
    HPCI_ROLE_SWITCHES,
    HPCI_ROLE_SWITCH_STACKS,
    HPCI_ROLE_AUX_LEADER, /* mem-loads-aux, which writes no records */
};

/* The event to sample, and how often. */
struct hpci_sampled_event {
    struct hpci_event event;
    uint64_t period;    /* 0 if the kernel adjusts it */
    uint32_t frequency; /* 0 if a period was asked for */
    uint32_t flags;     /* enum hpc_sampler_flag */
    bool is_clock;
    char *format; /* under HPC_SAMPLER_FIELDS, a tracepoint's; or NULL */
};

/* One attr, to be opened on each thread and CPU. */
struct hpci_sample_attr {
    enum hpci_record_role role;
    struct perf_event_attr attr;
    const struct hpci_encoding *encoding; /* for HPCI_ROLE_SAMPLES; otherwise NULL */
    bool has_aux_leader;
    uint64_t aux_config;
    uint8_t best_precision; /* to fall back from; 0 if the user chose, or there is none */
    bool may_leave_kernel;
    bool left_kernel;
    bool accepted; /* by the kernel, at least once */
};

/* Resolves the event and checks that it can be sampled at the rate that `opts` asks for. */
int hpci_sampled_event_init(struct hpci_sampled_event *sampled, const char *event,
                            const struct hpc_sampler_opts *opts);
void hpci_sampled_event_free(struct hpci_sampled_event *sampled);

/* Whether it is a fault, and each is sampled with its address. */
bool hpci_samples_every_fault(const struct hpci_sampled_event *sampled);

/* Samples a second on one busy CPU, or 0 if that is not known. */
uint64_t hpci_sampled_event_rate(const struct hpci_sampled_event *sampled);

struct hpci_sample_attr hpci_sample_attr_samples(const struct hpci_sampled_event *sampled,
                                                 const struct hpci_encoding *encoding,
                                                 const struct hpci_sizes *sizes);
struct hpci_sample_attr hpci_sample_attr_companion(const struct hpci_sampled_event *sampled,
                                                   enum hpci_record_role role,
                                                   const struct hpci_sizes *sizes);

/* The leader for a request that has one, as the request stands now. */
struct perf_event_attr hpci_sample_attr_aux_leader(const struct hpci_sample_attr *request);

/* Changes `request` after the kernel refused it with `error`. False if nothing is left to give up.
 */
bool hpci_sample_attr_relax(struct hpci_sample_attr *request, int error);

/* How the kernel takes the samples of a request that it accepted: "PEBS", "timer" and so on. */
const char *hpci_sample_attr_method(const struct hpci_sample_attr *request);
uint32_t hpci_sample_attr_precision(const struct hpci_sample_attr *request);

/* HPC_SAMPLER_HAS_ADDRESSES and HPC_SAMPLER_HAS_LATENCY, as far as they hold. */
uint32_t hpci_sample_attr_address_traits(const struct hpci_sample_attr *request);

#endif
