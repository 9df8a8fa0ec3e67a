#include "region/tare.h"

#include <string.h>

/* Medians, so that neither the first cold calls nor an interrupt count. */
enum {
    TRIALS = 63
};

/* Plain calls from a file of their own, as a program makes them. */
static void run_trial(void)
{
    hpc_region_begin("empty");
    hpc_region_end("empty");
    hpc_region_begin("outer");
    hpc_region_begin("nested");
    hpc_region_end("nested");
    hpc_region_end("outer");
}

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

int hpci_region_measure_tare(struct hpci_region_setup *setup, const struct hpci_track *track)
{
    const size_t words = setup->words;
    const size_t stride = 2 * words;
    uint64_t *totals = calloc((TRIALS + 1) * stride, sizeof *totals);
    if (!totals)
        return hpci_fail_memory();
    for (size_t trial = 1; trial <= TRIALS; trial++) {
        run_trial();
        const struct hpci_account *empty = hpci_ledger_find(&track->ledger, "empty");
        const struct hpci_account *outer = hpci_ledger_find(&track->ledger, "outer");
        if (!empty || !outer)
            break;
        memcpy(totals + trial * stride, empty->inclusive, words * sizeof *totals);
        memcpy(totals + trial * stride + words, outer->exclusive, words * sizeof *totals);
    }
    for (size_t i = 0; i < setup->tail; i++) {
        const uint64_t around_one = median_step(totals + words + i, stride);
        setup->inner[i] = median_step(totals + i, stride);
        setup->edge[i] = around_one > setup->inner[i] ? around_one - setup->inner[i] : 0;
    }
    free(totals);
    return 0;
}
