#include "simulator/x86_64/processor.h"

#include "simulator/x86_64/thread.h"

#include <cpuid.h>

#define EXTENDED_FEATURES 0x80000001U

enum {
    FEATURES = 1,
    STRUCTURED_FEATURES = 7,
    LAHF_IN_64_BIT_MODE = 1 << 0,
    LZCNT = 1 << 5,
    BASELINE_FEATURES = bit_SSE3 | bit_PCLMUL | bit_SSSE3 | bit_FMA | bit_CMPXCHG16B | bit_SSE4_1 |
                        bit_SSE4_2 | bit_MOVBE | bit_POPCNT | bit_AES | bit_XSAVE | bit_OSXSAVE |
                        bit_AVX | bit_F16C,
    BASELINE_STRUCTURED_FEATURES = bit_BMI | bit_AVX2 | bit_BMI2,
};

bool processor_is_supported(void)
{
    uint32_t a, b, c, d;

    __cpuid(FEATURES, a, b, c, d);
    return c & bit_OSXSAVE;
}

void processor_identify(uint64_t *registers, bool baseline)
{
    const uint32_t leaf = (uint32_t)registers[RAX], subleaf = (uint32_t)registers[RCX];
    uint32_t a, b, c, d;

    __cpuid_count(leaf, subleaf, a, b, c, d);
    if (baseline && leaf == FEATURES) {
        c &= BASELINE_FEATURES;
    } else if (baseline && leaf == EXTENDED_FEATURES) {
        c &= LAHF_IN_64_BIT_MODE | LZCNT;
    } else if (baseline && leaf == STRUCTURED_FEATURES) {
        b &= subleaf == 0 ? BASELINE_STRUCTURED_FEATURES : 0;
        a = c = d = 0;
    }
    registers[RAX] = a;
    registers[RBX] = b;
    registers[RCX] = c;
    registers[RDX] = d;
}
