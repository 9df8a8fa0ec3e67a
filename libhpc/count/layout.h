/* Which back end counts each of a plan's events, and which events share a kernel group. A layout is
 * cut down as the kernel refuses things; once a set is open it no longer changes. */
#ifndef HPCI_COUNT_LAYOUT_H
#define HPCI_COUNT_LAYOUT_H

#include "base/array.h"
#include "count/backend.h"
#include "count/simulated_state.h"
#include "formula/plan.h"

/* The event of a member that is there only for its group's sake. */
#define HPCI_NO_EVENT SIZE_MAX

/* Not a failure: the plan must be made again, with the layout's `too_many_counters`. */
enum {
    HPCI_PACK_AGAIN = 1
};

struct hpci_group_member {
    size_t event;
    const struct hpci_encoding *encoding;
    struct perf_event_attr attr;
};

/* A kernel group to open wherever the target is; leader first. */
struct hpci_group_plan {
    HPCI_ARRAY(struct hpci_group_member) members;
    const struct hpci_encoding *pmu; /* the member's encoding that decides where it can run */
    bool required;                   /* never to be split */
};

struct hpci_input {
    enum hpci_backend_id backend;
    char *absent;   /* why it cannot be counted */
    int usage;      /* the enum hpci_usage_field that stands for it, or -1 */
    uint32_t flags; /* that all its values carry */
    bool pooled;    /* a task's count is shared among core types */
    bool unscaled;  /* it exists on some core types only, so a task's count is never scaled up */
    bool may_be_filtered; /* a guest's event, which the host may let count nothing */
};

struct hpci_layout {
    struct hpci_plan *plan;
    struct hpci_input *inputs; /* one for each of the plan's events */
    HPCI_ARRAY(struct hpci_group_plan) group_plans;
    uint32_t usage_fields;
    size_t sampled;             /* the event that ends rows, or HPCI_NO_EVENT */
    unsigned too_many_counters; /* the fewest that a group took and did not run with, or 0 */
    struct hpci_simulated_layout simulated;
};

/* A software event that counts nothing, and that any user may open. */
extern const struct hpci_encoding hpci_idle_encoding;

/* Takes the plan over, even if it fails. No event has a back end yet. */
int hpci_layout_init(struct hpci_layout *layout, struct hpci_plan *plan, size_t sampled);
void hpci_layout_free(struct hpci_layout *layout);

/* Whether some group plan is for threads or CPUs, and not for an uncore PMU. */
bool hpci_layout_counts_on_cores(const struct hpci_layout *layout);

/* Whether the kernel gives the member's present value, which may fall, and not a count. */
static inline bool hpci_member_is_level(const struct hpci_layout *layout,
                                        const struct hpci_group_member *member)
{
    return member->event != HPCI_NO_EVENT && layout->plan->events[member->event].level;
}

/* Fails with the reason why rows by event cannot hold this one. */
int hpci_layout_refuse_in_rows(const struct hpci_layout *layout, size_t event, const char *reason);

/* Moves the second half of a group plan into a new one. */
int hpci_layout_split(struct hpci_layout *layout, size_t index);

/* Each takes an event out of all group plans. */
int hpci_layout_make_absent(struct hpci_layout *layout, size_t event, const char *why);
void hpci_layout_use_accounts(struct hpci_layout *layout, size_t event, int field);

#endif
