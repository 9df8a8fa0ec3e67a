/* A group can open and yet never run, as when the NMI watchdog holds a counter that it needs. */
#ifndef HPCI_COUNT_PERF_CONFIRM_H
#define HPCI_COUNT_PERF_CONFIRM_H

#include "count/layout.h"

/* Tries each group of hardware events on the calling thread, and splits those that do not run, or
 * returns HPCI_PACK_AGAIN. One that may not be split is an error or, with `allow_absent`, absent.
 */
int hpci_confirm_groups(struct hpci_layout *layout, bool allow_absent);

/* Whether the layout's groups on this group plan's core PMU are too many to count at once. */
bool hpci_confirm_takes_turns(const struct hpci_layout *layout,
                              const struct hpci_group_plan *group_plan);

#endif
