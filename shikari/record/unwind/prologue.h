/* A rule for x86-64 assembly code that has a symbol but no unwind table, such as GMP's, from
 * following its pushes and pops. */
#ifndef SHIKARI_RECORD_UNWIND_PROLOGUE_H
#define SHIKARI_RECORD_UNWIND_PROLOGUE_H

#include "shikari/record/unwind/row.h"

/* Succeeds only if every change of the stack pointer is understood, all paths agree, and the
 * function returns with the stack as it found it. */
bool prologue_rule(struct code_address where, struct rule *rule);

#endif
