/* How a block ends. The program's stack holds the program's own return addresses, so exceptions,
 * longjmp and unwinders work as they do natively. */
#ifndef SIMULATOR_X86_64_BRANCHES_H
#define SIMULATOR_X86_64_BRANCHES_H

#include "simulator/x86_64/writer.h"

/* In place of the instruction at hand. */
void write_branch(struct writer *writer);

/* After a last instruction that is no branch. */
void write_fall_through(struct writer *writer);

#endif
