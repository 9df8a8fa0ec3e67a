/* The x87, SSE, AVX and mask registers. */
#ifndef SIMULATOR_X86_64_VECTOR_STATE_H
#define SIMULATOR_X86_64_VECTOR_STATE_H

#include <stdint.h>
#include <string.h>

/* Bits and offsets of the XSAVE format. */
enum {
    XSAVE_X87_AND_SSE = 0x3,
    XSAVE_USED_BY_LIBRARIES = 0xe7, /* those two, AVX and AVX-512 */
    XSAVE_PROTECTION_KEYS = 1 << 9,
    XSAVE_MXCSR = 24,
    XSAVE_SOFTWARE_BYTES = 464,
    XSAVE_HEADER = 512,
    XSAVE_HEADER_SIZE = 64,
    INITIAL_MXCSR = 0x1f80,
};

/* `area` is aligned to 64 bytes, and its header holds no stray bits. */
static inline void vector_state_save(uint8_t *area, uint64_t components)
{
    __asm__ volatile("xsave64 (%0)"
                     :
                     : "r"(area), "a"((uint32_t)components), "d"((uint32_t)(components >> 32))
                     : "memory");
}

static inline void vector_state_restore(const uint8_t *area, uint64_t components)
{
    __asm__ volatile("xrstor64 (%0)"
                     :
                     : "r"(area), "a"((uint32_t)components), "d"((uint32_t)(components >> 32))
                     : "memory");
}

/* As the kernel leaves them for a signal handler. It overwrites `scratch`. */
static inline void vector_state_reset(uint8_t *scratch, uint64_t components)
{
    memset(scratch + XSAVE_HEADER, 0, XSAVE_HEADER_SIZE);
    memcpy(scratch + XSAVE_MXCSR, &(uint32_t){INITIAL_MXCSR}, sizeof(uint32_t));
    vector_state_restore(scratch, components & ~(uint64_t)XSAVE_PROTECTION_KEYS);
}

#endif
