/* The inputs that come from the operating system's accounts, and not from counters. */
#ifndef HPCI_COUNT_ACCOUNTS_H
#define HPCI_COUNT_ACCOUNTS_H

#include "count/set.h"

/* Opens the sources. Do so before any place, because threads join the switch log as they open. */
int hpci_accounts_open(hpc_counters *set);

/* Adds the places that they need, last, and fails if an input cannot be read for this target. */
int hpci_accounts_place(hpc_counters *set);

/* Reads the usage words of all places. What cannot be read stays as it was in the set's `now`. */
void hpci_accounts_read(hpc_counters *set, uint64_t *words);

void hpci_accounts_close(hpc_counters *set);

#endif
