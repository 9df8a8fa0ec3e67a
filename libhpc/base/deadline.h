/* Timeouts in the manner of poll, for waits that take several turns. */
#ifndef HPC_BASE_DEADLINE_H
#define HPC_BASE_DEADLINE_H

#include "base/clock.h"

/* A negative timeout is a deadline that never comes. */
static inline uint64_t hpci_deadline(int timeout_ms)
{
    return timeout_ms < 0 ? UINT64_MAX : hpci_now() + (uint64_t)timeout_ms * HPCI_MILLISECOND;
}

/* Rounded up; 0 once it has passed, and -1 for never. */
static inline int hpci_ms_until(uint64_t deadline)
{
    if (deadline == UINT64_MAX)
        return -1;
    const uint64_t now = hpci_now();
    return now >= deadline ? 0 : (int)((deadline - now + HPCI_MILLISECOND - 1) / HPCI_MILLISECOND);
}

#endif
