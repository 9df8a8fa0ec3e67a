/* Describes a live counter set as a run. */
#ifndef MONSTER_RUN_DESCRIBE_H
#define MONSTER_RUN_DESCRIBE_H

#include "monster/run/request.h"

/* Fills in a fresh run, or checks that the set has the columns of one that is being repeated.
 * `set_columns` receives the set's column for each of the run's, and has room for RUN_MAX_COLUMNS.
 */
int describe_run(struct run *run, const struct request *request, const hpc_target *target,
                 const hpc_counters *counters, size_t *set_columns);

/* Takes the notes that the set has by now. */
void describe_notes(struct run *run, const hpc_counters *counters);

#endif
