/* The running totals of regions, by name. Their size depends on the names alone. */
#ifndef HPCI_REGION_TOTALS_H
#define HPCI_REGION_TOTALS_H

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

struct hpci_totals {
    const char *name;
    uint64_t first_used;
    uint64_t calls;
    uint64_t unmatched;
    uint64_t abandoned;
    _Atomic uint32_t open; /* changed by its own thread alone, without the lock */
    bool recursive;
    bool uncounted; /* some call has its time but no counts */
    uint64_t *inclusive;
    uint64_t *in_children; /* how much of `inclusive` was spent in other regions */
    uint64_t *latest;      /* the snapshot at the last end, for levels such as memory */
    struct hpci_spread spreads[];
};

/* All zero is empty. */
struct hpci_totals_map {
    struct hpci_intern names;
    HPCI_ARRAY(struct hpci_totals *) all; /* by the name's number */
    int32_t tid;
};

struct hpci_totals *hpci_totals_find(const struct hpci_totals_map *map, const char *name);

/* Finds or adds. NULL when out of memory. */
struct hpci_totals *hpci_totals_find_or_add(struct hpci_totals_map *map,
                                            const struct hpci_region_setup *setup,
                                            const char *name);

/* Adds one map's totals to another's. Regions still open in `from` count as abandoned. */
int hpci_totals_merge(struct hpci_totals_map *into, const struct hpci_totals_map *from,
                      const struct hpci_region_setup *setup);

void hpci_totals_free(struct hpci_totals_map *map);

#endif
