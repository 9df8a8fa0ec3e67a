/* mem:ADDRESS[/LENGTH][:ACCESS]. */
#ifndef HPCI_EVENT_BREAKPOINT_H
#define HPCI_EVENT_BREAKPOINT_H

#include "event/event.h"

/* Returns 0, HPCI_NOT_MINE or a negative errno. */
int hpci_breakpoint_resolve(struct hpci_event *event, const char *head);

#endif
