#include "region/totals.h"

#include "base/clock.h"
#include "count/snapshot.h"

#include <math.h>
#include <string.h>

struct hpci_totals *hpci_totals_find(const struct hpci_totals_map *map, const char *name)
{
    const int64_t number = hpci_intern_find(&map->names, name, strlen(name));
    return number < 0 ? NULL : map->all.items[number];
}

static struct hpci_totals *new_totals(const struct hpci_region_setup *setup)
{
    const size_t size = sizeof(struct hpci_totals) + setup->columns * sizeof(struct hpci_spread) +
                        3 * setup->words * sizeof(uint64_t);
    struct hpci_totals *totals = calloc(1, size);
    if (!totals)
        return NULL;
    explicit_bzero(totals, size); /* take its page faults now, and not inside a region */
    totals->first_used = hpci_now();
    totals->inclusive = (uint64_t *)(totals->spreads + setup->columns);
    totals->in_children = totals->inclusive + setup->words;
    totals->latest = totals->in_children + setup->words;
    for (size_t i = 0; i < setup->columns; i++)
        totals->spreads[i] = (struct hpci_spread){.minimum = INFINITY, .maximum = -INFINITY};
    return totals;
}

struct hpci_totals *hpci_totals_find_or_add(struct hpci_totals_map *map,
                                            const struct hpci_region_setup *setup, const char *name)
{
    struct hpci_totals *totals = hpci_totals_find(map, name);
    if (totals)
        return totals;
    totals = new_totals(setup);
    if (!totals || HPCI_RESERVE(&map->all, map->all.count + 1) < 0 ||
        hpci_intern_text(&map->names, name) < 0) {
        free(totals);
        hpci_fail_memory();
        return NULL;
    }
    totals->name = hpci_intern_get(&map->names, map->all.count);
    map->all.items[map->all.count++] = totals;
    return totals;
}

static void merge_spread(struct hpci_spread *into, const struct hpci_spread *from)
{
    into->minimum = from->minimum < into->minimum ? from->minimum : into->minimum;
    into->maximum = from->maximum > into->maximum ? from->maximum : into->maximum;
    into->sum += from->sum;
    into->count += from->count;
}

static void merge_totals(struct hpci_totals *into, const struct hpci_totals *from,
                         const struct hpci_region_setup *setup)
{
    if (from->first_used < into->first_used)
        into->first_used = from->first_used;
    into->calls += from->calls;
    into->unmatched += from->unmatched;
    into->abandoned += from->abandoned + atomic_load_explicit(&from->open, memory_order_relaxed);
    into->recursive |= from->recursive;
    into->uncounted |= from->uncounted;
    for (size_t i = 0; i < setup->words; i++) {
        into->inclusive[i] += from->inclusive[i];
        into->in_children[i] += from->in_children[i];
    }
    if (from->latest[HPCI_WORD_CLOCK] > into->latest[HPCI_WORD_CLOCK])
        memcpy(into->latest, from->latest, setup->words * sizeof *into->latest);
    for (size_t i = 0; i < setup->columns; i++)
        merge_spread(&into->spreads[i], &from->spreads[i]);
}

int hpci_totals_merge(struct hpci_totals_map *into, const struct hpci_totals_map *from,
                      const struct hpci_region_setup *setup)
{
    HPCI_EACH(source, &from->all) {
        struct hpci_totals *totals = hpci_totals_find_or_add(into, setup, (*source)->name);
        if (!totals)
            return -ENOMEM;
        merge_totals(totals, *source, setup);
    }
    return 0;
}

void hpci_totals_free(struct hpci_totals_map *map)
{
    HPCI_EACH(totals, &map->all)
        free(*totals);
    HPCI_ARRAY_FREE(&map->all);
    hpci_intern_free(&map->names);
    *map = (struct hpci_totals_map){0};
}
