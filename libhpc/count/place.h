/* Adds places to a set, and opens and closes their events. */
#ifndef HPCI_COUNT_PLACE_H
#define HPCI_COUNT_PLACE_H

#include "count/set.h"

/* Adds a closed place like `model`, whose fields up to `part` are used. NULL when out of memory. */
struct hpci_place *hpci_place_add(hpc_counters *set, const struct hpci_place *model);

/* Opens its events, disabled. A failure is explained, and described in the set's refusal; a thread
 * that has gone gives -ESRCH. The place is then closed. */
int hpci_place_open(hpc_counters *set, struct hpci_place *place);

/* Does nothing for a command that awaits its exec, which enables the events. */
void hpci_place_enable(const hpc_counters *set, const struct hpci_place *place);
void hpci_place_disable(const hpc_counters *set, const struct hpci_place *place);

/* Its words stay as they are. */
void hpci_place_close(hpc_counters *set, struct hpci_place *place);

/* Closes, opens and enables it. The lap keeps what had been read of the old events. */
int hpci_place_reopen(hpc_counters *set, struct hpci_place *place);

/* Closes and frees all places. */
void hpci_places_free(hpc_counters *set);

#endif
