/* Starts a held command in the simulator. */
#ifndef HPCI_COUNT_SIMULATED_COMMAND_H
#define HPCI_COUNT_SIMULATED_COMMAND_H

#include "count/set.h"

int hpci_simulated_command_open(hpc_counters *set);

/* Adds the place that counts all of the command. */
int hpci_simulated_command_place(hpc_counters *set);
void hpci_simulated_command_close(hpc_counters *set);

#endif
