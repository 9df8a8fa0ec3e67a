#include "region/tare.h"

#include <string.h>

/* Medians, so that neither the first cold calls nor an interrupt count. */
enum {
    TRIALS = 63,
    PROBES = 3, /* regions with no child, one and two */
};

static int compare_words(const void *a, const void *b)
{
    return HPCI_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* `totals` has a running total after each trial, and a row of zeroes before them. */
static uint64_t median_step(const uint64_t *totals, size_t stride)
{
    uint64_t steps[TRIALS];
    for (size_t i = 0; i < TRIALS; i++)
        steps[i] = totals[(i + 1) * stride] - totals[i * stride];
    hpci_sort(steps, TRIALS, sizeof *steps, compare_words);
    return steps[TRIALS / 2];
}

static uint64_t excess(uint64_t value, uint64_t base)
{
    return value > base ? value - base : 0;
}

static void derive_costs(struct hpci_region_setup *setup, const uint64_t *totals)
{
    const size_t words = setup->words;
    for (size_t i = 0; i < setup->tail; i++) {
        const uint64_t empty = median_step(totals + i, PROBES * words);
        const uint64_t one = median_step(totals + words + i, PROBES * words);
        const uint64_t two = median_step(totals + 2 * words + i, PROBES * words);
        const uint64_t child = excess(two, one);
        setup->costs[HPCI_TAIL_BRACKETS * words + i] = empty;
        setup->costs[HPCI_TAIL_NESTED * words + i] = excess(child, empty);
        setup->costs[HPCI_TAIL_PARENTS * words + i] = excess(one, empty + child);
    }
}

int hpci_region_measure_tare(struct hpci_region_setup *setup,
                             const struct hpci_region_thread *thread, void (*run_trial)(void))
{
    static const char *const names[PROBES] = {"empty", "one", "two"};
    const size_t size = setup->words * sizeof(uint64_t);
    uint64_t *totals = calloc((TRIALS + 1) * PROBES, size);
    if (!totals)
        return hpci_fail_memory();
    for (size_t row = PROBES; row < (TRIALS + 1) * PROBES; row++) {
        if (row % PROBES == 0)
            run_trial();
        const struct hpci_totals *region = hpci_totals_find(&thread->map, names[row % PROBES]);
        if (region)
            memcpy(totals + row * setup->words, region->inclusive, size);
    }
    derive_costs(setup, totals);
    free(totals);
    return 0;
}
