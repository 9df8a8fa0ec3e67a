/* Python runs each function through a copy of a few instructions, which no table describes. */
#ifndef SHIKARI_RECORD_UNWIND_TRAMPOLINE_H
#define SHIKARI_RECORD_UNWIND_TRAMPOLINE_H

#include "shikari/record/unwind/walk.h"

/* Gives the walk's last frame, which has no rule, that of a trampoline if it is one. */
void trampoline_recognize(struct walk *walk);

#endif
