/* From any spelling to an event. */
#ifndef HPCI_EVENT_RESOLVE_H
#define HPCI_EVENT_RESOLVE_H

#include "base/text.h"
#include "event/spelling.h"
#include "event/visit.h"

/* Resolves the text, with `modifiers` added. Returns 0, a negative errno, or HPCI_NOT_MINE if no
 * event has that name, so that the caller can offer its own names to hpci_event_unknown(). The
 * event needs freeing only after a success. */
int hpci_event_lookup(struct hpci_event *event, struct hpci_host *host, const char *text,
                      const char *modifiers);

/* Fails with -EINVAL and the names nearest to `nearest->wanted`, events' among them. */
int hpci_event_unknown(struct hpci_host *host, struct hpci_nearest *nearest);

/* Every event that has a name here, in order of kind. */
void hpci_events_visit(struct hpci_host *host, const struct hpci_visitor *visitor);

#endif
