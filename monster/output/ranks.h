/* Each column's totals across the runs of several ranks or hosts. */
#ifndef MONSTER_OUTPUT_RANKS_H
#define MONSTER_OUTPUT_RANKS_H

#include "monster/data/digest.h"
#include "monster/output/stream.h"

struct ranks;

struct ranks *ranks_new(void);

/* Takes the totals of a finished digest. A run that has no rank goes by `file_name`. */
int ranks_add(struct ranks *ranks, const struct digest *digest, const char *file_name);

void ranks_write(const struct ranks *ranks, struct stream *stream, enum format format);
void ranks_free(struct ranks *ranks);

#endif
