/* From the words of kernel groups to totals, with multiplexing and core types taken into account.
 * These are steps of count/backend.h. */
#ifndef HPCI_COUNT_PERF_TOTALS_H
#define HPCI_COUNT_PERF_TOTALS_H

#include "count/set.h"

void hpci_groups_add_up(hpc_counters *set, const struct hpci_place *place, const uint64_t *delta,
                        const uint64_t *latest, bool all_parts);
bool hpci_groups_find_input(const hpc_counters *set, const struct hpci_place *place, size_t event,
                            struct hpci_plain_input *input);
void hpci_groups_subtract(const hpc_counters *set, uint64_t *delta, const uint64_t *cost,
                          uint64_t times);
void hpci_groups_correct_rest(hpc_counters *set, uint64_t *rest);

#endif
