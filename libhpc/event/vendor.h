/* The vendors' names for events, through libpfm, which is started when a name first needs it. */
#ifndef HPCI_EVENT_VENDOR_H
#define HPCI_EVENT_VENDOR_H

#include "event/event.h"
#include "event/visit.h"

/* Returns 0, HPCI_NOT_MINE or a negative errno. */
int hpci_vendor_resolve(struct hpci_event *event, struct hpci_host *host, const char *head);

/* Whether libpfm has a table for this CPU model, beyond the architectural events. */
bool hpci_vendor_knows_cpu(void);

void hpci_vendor_visit(const struct hpci_visitor *visitor);

#endif
