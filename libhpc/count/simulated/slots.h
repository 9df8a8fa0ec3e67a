/* Takes the counts of a launched command out of its threads' slots, and frees those of threads that
 * have gone. These are steps of the back end. */
#ifndef HPCI_COUNT_SIMULATED_SLOTS_H
#define HPCI_COUNT_SIMULATED_SLOTS_H

#include "count/set.h"

int hpci_slots_read(hpc_counters *set);
int hpci_slots_read_place(hpc_counters *set, struct hpci_place *place);
int hpci_slots_poll(hpc_counters *set);
int hpci_slots_report_threads(hpc_counters *set);
bool hpci_slots_peek_period(hpc_counters *set, struct hpci_place *place, uint64_t *time);
void hpci_slots_take_period(hpc_counters *set, struct hpci_place *place);

#endif
