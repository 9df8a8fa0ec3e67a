/* Each column's change from one run, or series of runs, to another. */
#ifndef MONSTER_OUTPUT_COMPARISON_H
#define MONSTER_OUTPUT_COMPARISON_H

#include "monster/data/digest.h"
#include "monster/output/stream.h"

/* The old side first. Both digests are finished. */
struct comparison {
    const struct digest *digests[2];
    const char *names[2];
};

/* The change in the column of that name, which may be "seconds". Absent unless both have it. */
struct change comparison_change(const struct comparison *comparison, const char *name);

/* The flags of that column on either side. */
uint32_t comparison_flags(const struct comparison *comparison, const char *name);

/* Whether the intervals come from whole runs, and so tell how another run would turn out. */
bool comparison_is_repeated(const struct comparison *comparison);

void comparison_write(const struct comparison *comparison, struct stream *stream,
                      enum format format);

#endif
