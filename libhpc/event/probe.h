/* Whether an event can really be counted, found out by opening it. */
#ifndef HPCI_EVENT_PROBE_H
#define HPCI_EVENT_PROBE_H

#include "event/event.h"

/* Opens the event on the calling thread, or on the machine if it counts only there, and closes
 * it. Returns the hpc_value_flag bits that its values would carry, or a negative errno with the
 * cause and the cure, but not the event's name, as the last error. */
int hpci_event_probe(const struct hpci_event *event);

#endif
