/* How many counters a group of core events takes, as far as that is known without opening it. */
#ifndef HPCI_FORMULA_COUNTER_USE_H
#define HPCI_FORMULA_COUNTER_USE_H

#include "event/event.h"

enum {
    HPCI_MOST_GENERAL_COUNTERS = 6
};

struct hpci_counter_use {
    unsigned general;  /* the general counters taken */
    unsigned capacity; /* how many of them one group should take on this machine */
    bool intel, amd, arm;
    bool cycles_taken, instructions_taken;      /* their fixed counters, if there are any */
    uint64_t masks[HPCI_MOST_GENERAL_COUNTERS]; /* of the events that fit only some counters */
    size_t mask_count;
};

/* That of an empty group. It reads procfs, so make one and copy it. */
struct hpci_counter_use hpci_counter_use_new(struct hpci_host *host);

void hpci_counter_use_add(struct hpci_counter_use *use, const struct hpci_encoding *encoding);

/* Whether it is within its capacity, and each event can have a counter that suits it. */
bool hpci_counter_use_fits(const struct hpci_counter_use *use);

#endif
