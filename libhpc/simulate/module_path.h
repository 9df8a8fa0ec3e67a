/* Where the simulator's module is. */
#ifndef HPCI_SIMULATE_MODULE_PATH_H
#define HPCI_SIMULATE_MODULE_PATH_H

#include <limits.h>

/* Fails with -ENOTSUP, and the reason, where there is no simulator. */
int hpci_simulator_find(char path[PATH_MAX]);

#endif
