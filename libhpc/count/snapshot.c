#include "count/snapshot.h"

#include "count/evaluate.h"
#include "count/set.h"

size_t hpci_counters_words(const hpc_counters *set)
{
    return set->word_count;
}

static void take_off(uint64_t *span, const uint64_t *empty, uint64_t times, size_t word)
{
    uint64_t cost = empty[word] * times;
    span[word] = span[word] > cost ? span[word] - cost : 0;
}

void hpci_counters_subtract(const hpc_counters *set, uint64_t *span, const uint64_t *empty,
                            uint64_t times)
{
    take_off(span, empty, times, HPCI_CLOCK_WORD);
    HPCI_EACH(group, &set->groups)
        for (size_t i = 0; i < group->group_plan->members.count; i++)
            take_off(span, empty, times, group->word + HPCI_GROUP_COUNTS + i);
    HPCI_EACH(place, &set->places)
        for (size_t field = 0; field < HPCI_USAGE_FIELDS; field++)
            if ((*place)->usage_fields & ~HPCI_USAGE_LEVELS & 1U << field)
                take_off(span, empty, times, (*place)->usage_word + field);
}

void hpci_counters_evaluate(hpc_counters *set, const uint64_t *span, const uint64_t *latest,
                            struct hpc_value *values)
{
    hpci_evaluate(set, span, latest, HPCI_NO_PART, values, set->column_count);
}
