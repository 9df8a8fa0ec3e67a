/* Building events out of parts, for the resolvers of this folder and for plans. */
#ifndef HPCI_EVENT_ENCODINGS_H
#define HPCI_EVENT_ENCODINGS_H

#include "event/event.h"

/* Adds a part with scale 1 and returns it, or NULL when out of memory. `pmu` is NULL for an event
 * that needs no PMU from sysfs. */
struct hpci_encoding *hpci_event_add_encoding(struct hpci_event *event, const struct hpci_pmu *pmu,
                                              uint32_t type, uint64_t config);

/* Adds the raw code on every core PMU; on a machine with none, as PERF_TYPE_RAW. */
int hpci_event_add_raw(struct hpci_event *event, struct hpci_host *host, uint64_t config);

/* Copies the parts of `other`, which must be on other core PMUs. */
int hpci_event_join(struct hpci_event *event, const struct hpci_event *other);

/* Sets the flags that follow from the parts. */
void hpci_event_summarise(struct hpci_event *event, struct hpci_host *host);

int hpci_event_rename(struct hpci_event *event, const char *name);
int hpci_event_copy(struct hpci_event *copy, const struct hpci_event *event);

/* Whether one counter could serve both. */
bool hpci_event_same(const struct hpci_event *a, const struct hpci_event *b);

#endif
