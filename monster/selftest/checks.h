/* What each event and shortcut must give on a workload, and why it may be that far off. */
#ifndef MONSTER_SELFTEST_CHECKS_H
#define MONSTER_SELFTEST_CHECKS_H

#include "monster/selftest/workloads.h"

/* What a check's numbers are multiplied by. */
enum check_scale {
    AS_IS = 0,
    BY_STEPS = 1 << 0,
    BY_YIELD = 1 << 1,
    PER_SECOND = 1 << 2,
};

struct range {
    double expected, low, high;
};

/* The checks of one name follow each other. One that expects 0 comes last, since it means
 * something only once the event is known to count. */
struct check {
    const char *name;
    enum workload_id workload;
    unsigned scale; /* enum check_scale */
    struct range range;
    const char *reason; /* for the range */
};

/* Each list ends with a zero entry. */
extern const struct check core_checks[], memory_checks[], software_checks[];

#endif
