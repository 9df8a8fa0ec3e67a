/* The only code that reaches x86's registers; tests link a stand-in in its place. Each function
 * returns a negative errno, and leaves the last error alone. */
#ifndef MONSTER_REGISTERS_X86_H
#define MONSTER_REGISTERS_X86_H

#include "monster/registers/definitions.h"

/* Runs CPUID on that CPU. -ENOSYS on another architecture, -ENODATA if there is no such leaf. */
int x86_cpuid(int cpu, uint32_t leaf, uint32_t words[CPUID_WORDS]);

/* Returns a descriptor of the CPU's MSR device. */
int x86_open_msrs(int cpu, int access);

int x86_read_msr(int cpu, uint32_t number, uint64_t *value);
int x86_write_msr(int cpu, uint32_t number, uint64_t value);

#endif
