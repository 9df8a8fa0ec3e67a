/* The ways out of a signal handler that never return to the code which it interrupted. */
#ifndef SHIKARI_RECORD_PRELOAD_JUMPS_H
#define SHIKARI_RECORD_PRELOAD_JUMPS_H

#include "shikari/record/preload/host.h"

/* If set, it is called before each longjmp. */
extern HIDDEN void (*before_jump)(void);

#endif
