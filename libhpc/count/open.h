/* Opening a set, with what the public call does not offer. */
#ifndef HPCI_COUNT_OPEN_H
#define HPCI_COUNT_OPEN_H

#include "count/set.h"

/* Like hpc_counters_open. If `event` is not NULL, the kernel also writes a sample of each thread's
 * counts whenever that thread has had `period` more of it. */
hpc_counters *hpci_counters_open(const char *what, const struct hpc_counters_opts *given,
                                 const char *event, uint64_t period);

#endif
