/* Soft resource limits that the library raises for itself, and not for the commands it starts. */
#ifndef HPC_BASE_LIMITS_H
#define HPC_BASE_LIMITS_H

#include <stdbool.h>

/* Each raises a soft limit to the hard one, and returns whether that gained anything. */
bool hpci_raise_descriptor_limit(void);
bool hpci_raise_locked_memory_limit(void);

/* Undoes both. Safe between fork and exec. */
void hpci_restore_limits(void);

#endif
