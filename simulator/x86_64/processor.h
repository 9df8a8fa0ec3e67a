/* The CPUID instruction. */
#ifndef SIMULATOR_X86_64_PROCESSOR_H
#define SIMULATOR_X86_64_PROCESSOR_H

#include <stdbool.h>
#include <stdint.h>

/* Whether it has what translated code and the simulator use. */
bool processor_is_supported(void);

/* Runs CPUID on the program's registers. With `baseline`, later extensions are hidden. */
void processor_identify(uint64_t *registers, bool baseline);

#endif
