/* What a recording misses, and the cure: the same sentences close `record` and open each report. */
#ifndef SHIKARI_STORE_CAVEATS_H
#define SHIKARI_STORE_CAVEATS_H

#include "shikari/store/recording.h"

/* Calls `say` with each sentence: lost samples, throttling, cut stacks, unsampled kernel time, a
 * gap between sampled time and CPU time, then the recording's notes. The text is not escaped. */
void caveats_each(const struct recording *recording, void (*say)(void *context, const char *text),
                  void *context);

#endif
