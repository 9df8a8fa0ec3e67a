/* Reads a hardware counter without entering the kernel, by the protocol of the control page in
 * <linux/perf_event.h>. Only the counted thread may do so, and never a forked child. */
#ifndef HPCI_KERNEL_USER_READ_H
#define HPCI_KERNEL_USER_READ_H

#include "kernel/perf_abi.h"

typedef const volatile struct perf_event_mmap_page hpci_control_page;

#if defined(__x86_64__)

/* Tells living threads apart, as pthread_self() does, without a call. */
static inline const void *hpci_thread_identity(void)
{
    const void *self;
    __asm__("mov %%fs:0, %0" : "=r"(self));
    return self;
}

static inline uint64_t hpci_hardware_counter(uint32_t number)
{
    uint32_t low, high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(number));
    return (uint64_t)high << 32 | low;
}

/* The processor's own clock, in a unit of its own. */
static inline uint64_t hpci_processor_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

static inline uint64_t hpci_hardware_clock(hpci_control_page *page)
{
    (void)page;
    return hpci_processor_ticks();
}

#else

static inline const void *hpci_thread_identity(void)
{
    return __builtin_thread_pointer();
}

/* A register's name is part of the instruction, so there is one instruction for each counter. */
static inline uint64_t hpci_hardware_counter(uint32_t number)
{
    uint64_t value = 0;
#define READ_REGISTER(n, name)                                                                     \
    case n:                                                                                        \
        __asm__ volatile("mrs %0, " name : "=r"(value));                                           \
        break;
#define READ(n) READ_REGISTER(n, "pmevcntr" #n "_el0")
#define READ_TEN(t)                                                                                \
    READ(t##0)                                                                                     \
    READ(t##1)                                                                                     \
    READ(t##2) READ(t##3) READ(t##4) READ(t##5) READ(t##6) READ(t##7) READ(t##8) READ(t##9)
    switch (number) {
        READ_TEN()
        READ_TEN(1)
        READ_TEN(2)
        READ(30)
        READ_REGISTER(31, "pmccntr_el0")
        READ_REGISTER(32, "s3_3_c9_c4_0") /* PMICNTR_EL0, which older assemblers lack */
    }
#undef READ_TEN
#undef READ
#undef READ_REGISTER
    return value;
}

static inline uint64_t hpci_processor_ticks(void)
{
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

static inline uint64_t hpci_hardware_clock(hpci_control_page *page)
{
    uint64_t cycles = hpci_processor_ticks();
    if (!(page->capabilities & HPCI_CAP_USER_TIME_SHORT))
        return cycles;
    const volatile __u64 *words = (const volatile __u64 *)page;
    uint64_t base = words[HPCI_PAGE_TIME_CYCLES];
    return base + ((cycles - base) & words[HPCI_PAGE_TIME_MASK]);
}

#endif

/* The page's times date from the kernel's last update: this is the time since. */
static inline uint64_t hpci_time_since_update(hpci_control_page *page)
{
    __uint128_t scaled = (__uint128_t)hpci_hardware_clock(page) * page->time_mult;
    return page->time_offset + (uint64_t)(scaled >> (page->time_shift & 63));
}

/* Under KVM's clock the page cannot bring its times up to date. Old ones will do as long as the
 * event has never been off its counter, since they then only need to be equal. */
static inline __attribute__((always_inline)) bool hpci_user_times(hpci_control_page *page,
                                                                  uint64_t *times)
{
    const bool has_clock = page->cap_user_time;
    const uint64_t since = has_clock ? hpci_time_since_update(page) : 0;
    times[0] = page->time_enabled + since;
    times[1] = page->time_running + since;
    return has_clock || times[0] == times[1];
}

/* Stores the count and, unless `times` is NULL, the times enabled and running. Returns false if
 * the event is not on a counter just now, or its times are not known, so that only read() can tell.
 */
static inline __attribute__((always_inline)) bool hpci_user_read(hpci_control_page *page,
                                                                 uint64_t *count, uint64_t *times)
{
    uint32_t sequence;
    do {
        sequence = page->lock;
        uint32_t index = page->index;
        if (index == 0 || !page->cap_user_rdpmc)
            return false;
        unsigned unused_bits = (64 - page->pmc_width) & 63;
        int64_t counter = (int64_t)(hpci_hardware_counter(index - 1) << unused_bits);
        *count = (uint64_t)page->offset + (uint64_t)(counter >> unused_bits);
        if (times && !hpci_user_times(page, times))
            return false;
    } while (page->lock != sequence);
    return true;
}

#endif
