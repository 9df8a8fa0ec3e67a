#include "count/snapshot.h"

#include "count/evaluate.h"
#include "count/set.h"

size_t hpci_counters_words(const hpc_counters *set)
{
    return set->words.count;
}

struct hpci_reader hpci_counters_reader(const hpc_counters *set)
{
    return set->reader;
}

void hpci_counters_subtract(const hpc_counters *set, uint64_t *delta, const uint64_t *cost,
                            uint64_t times)
{
    hpci_subtract_word(delta, cost, times, HPCI_WORD_CLOCK);
    HPCI_EACH_BACKEND(backend, set, subtract)
    backend->subtract(set, delta, cost, times);
}

void hpci_counters_evaluate(hpc_counters *set, const uint64_t *delta, const uint64_t *latest,
                            struct hpc_value *values)
{
    hpci_evaluate(set, delta, latest, HPCI_NO_PART, values, set->columns.count);
}
