/* Getting the recorder a CPU in time on a busy machine, as far as the user may. The command has
 * been forked by then, and keeps its own priority. A recorder that was started with a lower
 * priority keeps that. */
#ifndef SHIKARI_RECORD_PRIORITY_H
#define SHIKARI_RECORD_PRIORITY_H

#include <stdbool.h>
#include <stdint.h>

/* For the calling thread, and those that it starts. */
void priority_raise(void);
bool priority_is_raised(void);

/* Lets the calling thread run soon after it wakes. It needs no privilege, and gives no larger share
 * of the CPU. Before Linux 6.12 it does nothing. */
void priority_shorten_slice(uint64_t slice_ns);

/* Makes the calling thread a real-time one, and gives the main thread the highest ordinary
 * priority. Returns whether that was permitted. */
bool priority_make_urgent(void);

#endif
