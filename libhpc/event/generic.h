/* Events that have the same name on every machine: hardware, cache, software and OS counters. */
#ifndef HPCI_EVENT_GENERIC_H
#define HPCI_EVENT_GENERIC_H

#include "event/event.h"
#include "event/visit.h"

/* Returns 0, HPCI_NOT_MINE or a negative errno. */
int hpci_generic_resolve(struct hpci_event *event, struct hpci_host *host, const char *name);

/* The same for a hardware or cache event on one core PMU, as in cpu_atom/cycles/. */
int hpci_generic_resolve_on(struct hpci_event *event, const struct hpci_pmu *pmu, const char *name);

/* Whether two names are one, or the two names of one generic event. */
bool hpci_generic_synonyms(const char *a, const char *b);

/* The description of a name, or "". */
const char *hpci_generic_describe(const char *name);

void hpci_generic_visit(const struct hpci_visitor *visitor);

#endif
