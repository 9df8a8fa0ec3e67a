/* Finding the descendants of a target's processes. */
#ifndef HPCI_TARGET_DESCENDANTS_H
#define HPCI_TARGET_DESCENDANTS_H

#include "target/private.h"

typedef HPCI_ARRAY(struct hpci_named_task) hpci_process_list;

/* Appends the live descendants of the target's processes, other than those processes themselves.
 * The caller, which may be one, is left out with all that it has started. */
int hpci_descendants_list(const hpc_target *target, hpci_process_list *list);

/* Opens target->trackers. A process for which the kernel refuses one goes without. */
int hpci_descendants_track(hpc_target *target);
void hpci_descendants_untrack(hpc_target *target);

#endif
