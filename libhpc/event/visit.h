/* How each kind of event lists its names. */
#ifndef HPCI_EVENT_VISIT_H
#define HPCI_EVENT_VISIT_H

#include <hpc/events.h>

struct hpci_visitor {
    /* The entry lasts only for the call. */
    void (*visit)(void *context, const struct hpc_entry *entry);
    void *context;
};

static inline void hpci_visit(const struct hpci_visitor *visitor, enum hpc_entry_kind kind,
                              const char *name, const char *unit, const char *description)
{
    visitor->visit(visitor->context, &(struct hpc_entry){name, description, unit, "", kind});
}

#endif
