/* The user registers that a sample carries, and their way from the kernel's order to DWARF's. */
#ifndef HPCI_SAMPLE_REGISTERS_H
#define HPCI_SAMPLE_REGISTERS_H

#include <stdint.h>
#include <string.h>

#if defined(__x86_64__)

/* ax bx cx dx si di bp sp ip, then r8 to r15; flags and segments lie between. */
#define HPCI_REGISTER_MASK UINT64_C(0xff01ff)
enum {
    HPCI_REGISTER_COUNT = 17
};

static inline void hpci_registers_to_dwarf(uint64_t *dwarf, const uint64_t *kernel)
{
    static const uint8_t kernel_index[] = {0,  3,  2,  1,  4,  5,  6,  7, 9,
                                           10, 11, 12, 13, 14, 15, 16, 8};

    for (size_t i = 0; i < HPCI_REGISTER_COUNT; i++)
        dwarf[i] = kernel[kernel_index[i]];
}

#else

/* x0 to x30, sp and pc: the two orders agree. */
#define HPCI_REGISTER_MASK ((UINT64_C(1) << 33) - 1)
enum {
    HPCI_REGISTER_COUNT = 33
};

static inline void hpci_registers_to_dwarf(uint64_t *dwarf, const uint64_t *kernel)
{
    memcpy(dwarf, kernel, HPCI_REGISTER_COUNT * sizeof *dwarf);
}

#endif
#endif
