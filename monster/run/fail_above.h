/* --fail-above COLUMN=PERCENT */
#ifndef MONSTER_RUN_FAIL_ABOVE_H
#define MONSTER_RUN_FAIL_ABOVE_H

#include "monster/output/comparison.h"
#include "monster/run/request.h"

/* Checks that each limit is well formed and names a column of the run. */
int fail_above_check(const struct request *request, const struct run *run);

/* Says which limits are exceeded, and returns the exit status for that. */
int fail_above_judge(const struct request *request, const struct comparison *comparison);

#endif
