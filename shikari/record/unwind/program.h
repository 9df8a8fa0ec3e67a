/* Runs the instructions of an unwind entry, for the plain ones that compilers write. It is quicker
 * than libdw, which counts in a large program, where most samples bring a new address. The preload
 * library has it too, so it must allocate nothing and call only the C library. */
#ifndef SHIKARI_RECORD_UNWIND_PROGRAM_H
#define SHIKARI_RECORD_UNWIND_PROGRAM_H

#include "shikari/record/unwind/row.h"
#include "shikari/symbols/eh_frame.h"

/* Gives the RULE_SIMPLE or RULE_ROOT that holds at the address. Fails on anything else. */
bool program_run(const struct eh_entry *entry, uint64_t address, struct rule *rule);

#endif
