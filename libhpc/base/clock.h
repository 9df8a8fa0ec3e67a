/* Times are nanoseconds of CLOCK_MONOTONIC. */
#ifndef HPC_BASE_CLOCK_H
#define HPC_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define HPCI_MICROSECOND UINT64_C(1000)
#define HPCI_MILLISECOND UINT64_C(1000000)
#define HPCI_SECOND UINT64_C(1000000000)

static inline uint64_t hpci_clock_ns(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * HPCI_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t hpci_now(void)
{
    return hpci_clock_ns(CLOCK_MONOTONIC);
}

static inline struct timespec hpci_timespec(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / HPCI_SECOND), (long)(ns % HPCI_SECOND)};
}

#endif
