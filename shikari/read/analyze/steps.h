/* The mining steps. Each returns 0 or a negative errno. */
#ifndef SHIKARI_READ_ANALYZE_STEPS_H
#define SHIKARI_READ_ANALYZE_STEPS_H

#include "shikari/read/analyze/mined.h"

typedef int step_fn(struct mined *mined, const char *argument);

/* stack_steps.c */
step_fn step_charge, step_charge_library, step_charge_system, step_charge_no_debug,
    step_charge_inlined, step_charge_native, step_flatten_library, step_focus, step_focus_library,
    step_keep, step_drop, step_trim, step_fold_chains;

/* Whether --charge-system charges the code in it. */
bool is_system_binary(const struct catalog *catalog, uint32_t id);

/* recursion.c */
step_fn step_collapse_recursion;

/* sample_steps.c */
step_fn step_process, step_thread, step_cpu, step_time, step_label, step_since, step_until,
    step_host, step_rank, step_where;

/* region_step.c */
step_fn step_region;

#endif
