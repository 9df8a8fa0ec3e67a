/* The vendors' names for events, through libpfm, which is started when a name first needs it. */
#ifndef HPCI_EVENT_VENDOR_H
#define HPCI_EVENT_VENDOR_H

#include "event/event.h"
#include "event/visit.h"

/* Returns 0, HPCI_NOT_MINE or a negative errno. */
int hpci_vendor_resolve(struct hpci_event *event, struct hpci_host *host, const char *head);

/* The same for a name between a core PMU's slashes: sets its config and config1. */
int hpci_vendor_encode(const struct hpci_pmu *core, const char *name, uint64_t config[2]);

/* Whether libpfm has a table for this CPU model, beyond the architectural events. */
bool hpci_vendor_knows_cpu(void);

void hpci_vendor_visit(struct hpci_host *host, const struct hpci_visitor *visitor);

#endif
