/* What runs before a block's own instructions: the checks that may send the thread to the
 * dispatcher instead, and then the counting. */
#ifndef SIMULATOR_X86_64_PROLOGUE_H
#define SIMULATOR_X86_64_PROLOGUE_H

#include "simulator/x86_64/writer.h"

/* It sets the block's `code`, and with `is_target` its check for indirect branches. */
void write_prologue(struct writer *writer, bool is_target);

#endif
