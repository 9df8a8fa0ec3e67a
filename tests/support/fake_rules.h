/* What the core PMUs of a stand-in machine can do, from the `rule` lines of its fixture. An EVENT
 * is TYPE:CONFIG, and a generic one that names no core type stands for all of them.
 *
 *   counters N                  the number of general counters; 8 unless given
 *   fixed EVENT...              each has a counter of its own
 *   constraint FIRST LAST MASK  raw events with these event numbers fit only those counters
 *   lacks EVENT...              the driver has no such generic event
 *   precision N                 the highest precise_ip that opens
 *   pebs EVENT...               any other event opens with precise_ip, and then gives no samples
 *   filtered EVENT...           opens and runs, but the host lets it count nothing */
#ifndef TESTS_SUPPORT_FAKE_RULES_H
#define TESTS_SUPPORT_FAKE_RULES_H

#include "tests/support/fake_kernel.h"

/* Also sets fake_kernel.counters. */
void fake_rules_load(const char *root);

/* Whether a line that begins with the word lists the event. */
bool fake_rules_list(const char *word, const struct perf_event_attr *attr);

/* Returns 0, or the negative errno with which a core PMU refuses the event. */
int fake_rules_check(const struct perf_event_attr *attr);

bool fake_rules_give_samples(const struct perf_event_attr *attr);

/* The counters that are in use. A zeroed one is empty. */
struct fake_counters {
    size_t general;
    uint64_t masks[64]; /* for each general event, the counters that it could have */
    bool fixed[3];
};

/* Returns whether the event finds a place, where there are `general` general counters. */
bool fake_counters_take(struct fake_counters *counters, const struct perf_event_attr *attr,
                        size_t general);

#endif
