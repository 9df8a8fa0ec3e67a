/* The kernel takes all events away from a task that gains privilege by an exec. They then read as
 * if it had ended, and only a ring on every CPU would tell of it, so this looks for other signs. */
#ifndef HPCI_COUNT_PERF_PRIVILEGED_EXEC_H
#define HPCI_COUNT_PERF_PRIVILEGED_EXEC_H

#include "count/set.h"

/* After the first reading that follows a command's own exec. If that gained privilege, the columns
 * become absent. */
void hpci_privileged_exec_check_command(hpc_counters *set);

/* After any later reading. If an exec has gained privilege since, the values become estimates. */
void hpci_privileged_exec_check_later(hpc_counters *set);

#endif
