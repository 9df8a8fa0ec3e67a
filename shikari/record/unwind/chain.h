/* Carries a walk on beyond the stack copy, along the frame pointers that the kernel followed. */
#ifndef SHIKARI_RECORD_UNWIND_CHAIN_H
#define SHIKARI_RECORD_UNWIND_CHAIN_H

#include "shikari/record/unwind/walk.h"

/* Stops at the first function that keeps no frame pointer: past it, the chain skips callers. */
enum unwind_end chain_continue(struct walk *walk);

/* Notes how a complete stack ends, because the C library keeps no frame pointers. */
void chain_learn_tail(const struct walk *walk);

#endif
