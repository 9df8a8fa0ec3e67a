/* The events of the simulated processor, each a sum of the simulator's counts. */
#ifndef HPCI_EVENT_SIMULATED_H
#define HPCI_EVENT_SIMULATED_H

#include "event/spelling.h"

/* Returns 0, a negative errno, or HPCI_NOT_MINE if the simulator has no such event. */
int hpci_simulated_resolve(struct hpci_event *event, const struct hpci_spelling *spelling);

/* Takes the result of resolving another event as usual. Those that need the real processor, or
 * another device, fail with -ENOENT. */
int hpci_simulated_judge(const struct hpci_event *event, const struct hpci_spelling *spelling,
                         int status);

/* Whether a column of this name, which may have modifiers, is an event of the simulator. */
bool hpci_simulated_has(const char *name);

#endif
