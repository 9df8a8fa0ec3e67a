/* --fail-above COLUMN=PERCENT */
#ifndef MONSTER_RUN_GATE_H
#define MONSTER_RUN_GATE_H

#include "monster/output/comparison.h"
#include "monster/run/request.h"

/* Checks that each limit is well formed and names a column of the run. */
int gate_check(const struct request *request, const struct run *run);

/* Says which limits are exceeded, and returns the exit status for that. */
int gate_judge(const struct request *request, const struct comparison *comparison);

#endif
