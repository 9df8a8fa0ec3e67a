/* Whether a set is simulated, and with which model. */
#ifndef HPCI_COUNT_SIMULATION_CHOICE_H
#define HPCI_COUNT_SIMULATION_CHOICE_H

#include "count/set.h"

/* Goes by the options and the environment. Returns 1 and sets the model in `simulation`, or 0 if
 * the set counts on the real processor, or a negative errno. */
int hpci_simulation_choose(const hpc_counters *set, const struct hpc_counters_opts *opts,
                           struct hpci_simulation *simulation);

#endif
