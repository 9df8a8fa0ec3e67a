/* The simulator's words at a place, as count/simulated_state.h describes them. */
#ifndef HPCI_COUNT_SIMULATED_WORDS_H
#define HPCI_COUNT_SIMULATED_WORDS_H

#include "count/set.h"

static inline size_t hpci_simulated_word(const struct hpci_place *place, size_t event)
{
    return place->words_of[HPCI_SIMULATED] + event;
}

static inline size_t hpci_problem_word(const struct hpci_place *place)
{
    return place->words_of[HPCI_SIMULATED + 1] - 1;
}

#endif
