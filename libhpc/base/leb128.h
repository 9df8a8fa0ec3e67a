/* LEB128: a number in groups of seven bits, lowest first, with the top bit set on every byte but
 * the last. DWARF, Go's tables, protocol buffers and our recordings use it. */
#ifndef HPC_BASE_LEB128_H
#define HPC_BASE_LEB128_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HPCI_LEB128_MAX_BYTES = 10
};

/* Returns the number of bytes written. */
static inline size_t hpci_leb128_put(uint8_t out[HPCI_LEB128_MAX_BYTES], uint64_t value)
{
    size_t size = 0;

    for (; value >= 0x80; value >>= 7)
        out[size++] = (uint8_t)(value | 0x80);
    out[size++] = (uint8_t)value;
    return size;
}

/* Returns the number of bytes read, at most `size`. A number that is cut short or too long gives 0,
 * and a value of 0. */
static inline size_t hpci_leb128_get(const uint8_t *bytes, size_t size, uint64_t *value)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < size && i < HPCI_LEB128_MAX_BYTES; i++) {
        sum |= (uint64_t)(bytes[i] & 0x7f) << 7 * i;
        if (bytes[i] < 0x80) {
            *value = sum;
            return i + 1;
        }
    }
    *value = 0;
    return 0;
}

static inline size_t hpci_leb128_get_signed(const uint8_t *bytes, size_t size, int64_t *value)
{
    uint64_t bits;
    const size_t used = hpci_leb128_get(bytes, size, &bits);
    const bool extends = used && used < HPCI_LEB128_MAX_BYTES && (bytes[used - 1] & 0x40);

    *value = (int64_t)(extends ? bits | UINT64_MAX << 7 * used : bits);
    return used;
}

#endif
