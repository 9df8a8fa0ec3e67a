/* The running figures of regions, by name. Its size depends on the names alone. */
#ifndef HPCI_REGION_LEDGER_H
#define HPCI_REGION_LEDGER_H

#include "base/intern.h"
#include "region/setup.h"

#include <stdatomic.h>

/* One column's values over single calls, leaving out those where it was absent. */
struct hpci_spread {
    double minimum;
    double maximum;
    double sum;
    uint64_t count;
};

struct hpci_account {
    const char *name;
    uint64_t first_used;
    uint64_t calls;
    uint64_t unmatched;
    uint64_t abandoned;
    _Atomic uint32_t open; /* changed by its own thread alone, without the lock */
    bool recursive;
    bool uncounted; /* some call has its time but no counts */
    uint64_t *inclusive;
    uint64_t *elsewhere; /* the part of that which was spent in other regions */
    uint64_t *latest;    /* the snapshot at the last end, for levels such as memory */
    struct hpci_spread spreads[];
};

/* All zero is empty. */
struct hpci_ledger {
    struct hpci_intern names;
    HPCI_ARRAY(struct hpci_account *) accounts; /* by the name's number */
    int32_t tid;
};

struct hpci_account *hpci_ledger_find(const struct hpci_ledger *ledger, const char *name);

/* Finds or adds. NULL when out of memory. */
struct hpci_account *hpci_ledger_open_account(struct hpci_ledger *ledger,
                                              const struct hpci_region_setup *setup,
                                              const char *name);

/* Adds one ledger's figures to another's. Its open regions count as abandoned there. */
int hpci_ledger_merge(struct hpci_ledger *into, const struct hpci_ledger *from,
                      const struct hpci_region_setup *setup);

void hpci_ledger_free(struct hpci_ledger *ledger);

#endif
