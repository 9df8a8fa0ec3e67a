/* Events of the PMUs in sysfs. The resolvers return 0, HPCI_NOT_MINE or a negative errno. */
#ifndef HPCI_EVENT_NAMED_H
#define HPCI_EVENT_NAMED_H

#include "event/spelling.h"
#include "event/visit.h"

/* PMU/TERMS/, on every instance of the PMU. `cpu` stands for all the core PMUs. */
int hpci_named_resolve(struct hpci_event *event, struct hpci_host *host, const char *pmu,
                       const struct hpci_terms *terms);

/* A name alone, from the events/ of the core PMUs or else of the first PMU family that has it. */
int hpci_named_resolve_bare(struct hpci_event *event, struct hpci_host *host, const char *name);

void hpci_named_visit(struct hpci_host *host, const struct hpci_visitor *visitor);

#endif
