/* Reads a basic block of the program. */
#ifndef SIMULATOR_X86_64_DECODE_H
#define SIMULATOR_X86_64_DECODE_H

#include "simulator/x86_64/instruction.h"

/* Hold the lock, and save the vector state. With `distrusts`, all code is taken to be mutable. */
void decode_block(struct source_block *block, uint64_t pc, int max_count, bool distrusts);

#endif
