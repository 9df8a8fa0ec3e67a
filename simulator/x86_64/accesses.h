/* The code that tells the model of an instruction's accesses to data. */
#ifndef SIMULATOR_X86_64_ACCESSES_H
#define SIMULATOR_X86_64_ACCESSES_H

#include "simulator/x86_64/writer.h"

/* Before the instruction at hand, and after it. */
void write_accesses(struct writer *writer);
void write_string_accesses(struct writer *writer);

#endif
