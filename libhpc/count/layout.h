/* Which of a plan's events share a kernel group, and what is known of each event. A layout starts
 * hopeful and is cut down as the kernel refuses things; once a set is open it no longer changes. */
#ifndef HPCI_COUNT_LAYOUT_H
#define HPCI_COUNT_LAYOUT_H

#include "base/array.h"
#include "formula/plan.h"

/* The event of a member that is there only for its group's sake. */
#define HPCI_NO_EVENT SIZE_MAX

struct hpci_group_member {
    size_t event;
    const struct hpci_encoding *encoding;
    struct perf_event_attr attr;
};

/* A kernel group to open wherever the target is; leader first. */
struct hpci_group_plan {
    HPCI_ARRAY(struct hpci_group_member) members;
    const struct hpci_encoding *pmu; /* the member's part that decides where it can run */
    bool required;                   /* never to be split */
};

struct hpci_input {
    char *absent;   /* why it cannot be counted */
    int usage;      /* the enum hpci_usage_field that stands for it, or -1 */
    uint32_t flags; /* that all its values carry */
    bool pooled;    /* a task's count is shared among core types */
    bool unscaled;  /* it exists on some core types only, so a task's count is never scaled up */
};

struct hpci_layout {
    struct hpci_plan *plan;
    struct hpci_input *inputs; /* one for each of the plan's events */
    HPCI_ARRAY(struct hpci_group_plan) group_plans;
    uint32_t usage_fields;
    size_t sampled; /* the event that ends rows, or HPCI_NO_EVENT */
};

/* A software event that counts nothing, and that any user may open. */
extern const struct hpci_encoding hpci_idle_encoding;

/* Takes the plan over, even if it fails. With a `sampled` event, all is one group under it. */
int hpci_layout_init(struct hpci_layout *layout, struct hpci_plan *plan, size_t sampled);
void hpci_layout_free(struct hpci_layout *layout);

/* Makes the first group plan one of at least `members` software events, by adding idle ones. */
int hpci_layout_lead_with_software(struct hpci_layout *layout, size_t members);

/* Then adds an idle member for which the kernel records each new thread and each change of name. */
int hpci_layout_ask_for_names(struct hpci_layout *layout);

/* Moves the second half of a group plan into a new one. */
int hpci_layout_split(struct hpci_layout *layout, size_t index);

/* Each takes an event out of all group plans. */
int hpci_layout_make_absent(struct hpci_layout *layout, size_t event, const char *why);
void hpci_layout_use_usage(struct hpci_layout *layout, size_t event, int field);

#endif
