/* SYSTEM:NAME, looked up in tracefs. */
#ifndef HPCI_EVENT_TRACEPOINT_H
#define HPCI_EVENT_TRACEPOINT_H

#include "event/event.h"
#include "event/visit.h"

bool hpci_is_tracepoint_name(const char *head);

/* Returns 0, HPCI_NOT_MINE, or a negative errno such as that of a tracefs that cannot be read. */
int hpci_tracepoint_resolve(struct hpci_event *event, const char *head);

/* The text that describes its fields, to be freed. NULL for any other event, or if it is unread. */
char *hpci_tracepoint_format(const struct hpci_event *event);

void hpci_tracepoint_visit(const struct hpci_visitor *visitor);

#endif
