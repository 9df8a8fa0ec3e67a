/* Progress on a terminal's status line, for work that turns out to be long. */
#ifndef SHIKARI_STORE_PROGRESS_H
#define SHIKARI_STORE_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* Nothing is shown until a command turns it on, nor in the first quarter second after that. */
void progress_enable(bool enabled);

/* Shows, for instance, "reading: 1,200,000 samples". */
void progress_show(const char *activity, uint64_t count, const char *things);
void progress_clear(void);

/* For inner loops: shows every 2^18th count. */
static inline void progress_step(const char *activity, uint64_t count, const char *things)
{
    if ((count & 0x3ffff) == 0x3ffff)
        progress_show(activity, count + 1, things);
}

#endif
