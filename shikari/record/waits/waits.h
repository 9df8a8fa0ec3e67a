/* The sources that record where threads are blocked, and for how long. */
#ifndef SHIKARI_RECORD_WAITS_WAITS_H
#define SHIKARI_RECORD_WAITS_WAITS_H

#include "shikari/record/source.h"

/* A wait's stack ends at the call into the kernel, which says what it waits for. */
extern const struct source waits_source;

/* The same, with the kernel's frames down to the scheduler. */
extern const struct source kernel_waits_source;

/* Like the first, without the cost of following wake-ups. */
extern const struct source wall_source;

#endif
