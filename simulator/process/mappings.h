/* Where the program has code. Hold the lock. */
#ifndef SIMULATOR_PROCESS_MAPPINGS_H
#define SIMULATOR_PROCESS_MAPPINGS_H

#include <stdbool.h>
#include <stdint.h>

enum code_kind {
    CODE_NONE,    /* not executable */
    CODE_STABLE,  /* it can change only through a system call on the mapping */
    CODE_MUTABLE, /* it is writable, here or through another mapping */
};

/* It may use the C library's string functions, and so the vector registers. */
enum code_kind mappings_code_at(uint64_t address);

/* The mappings of a range are changing. Calls `forget` for each piece that held code. */
void mappings_forget(uint64_t start, uint64_t end, void (*forget)(uint64_t start, uint64_t end));

#endif
