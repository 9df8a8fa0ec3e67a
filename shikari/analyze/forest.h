/* The stacks of a `struct mined` while steps work on them. A step edits the nodes in place, and
 * leaves behind those that no sample reaches any more; forest_tidy clears them away. */
#ifndef SHIKARI_ANALYZE_FOREST_H
#define SHIKARI_ANALYZE_FOREST_H

#include "shikari/analyze/mined.h"

/* Makes the nodes of all the catalog's stacks. */
void forest_grow(struct mined *mined);

/* Takes the flagged nodes out of their stacks. Their weight goes to the nearest caller that stays,
 * or to [other] if none does. */
void forest_remove(struct mined *mined, const bool *removed);

/* Drops the samples that end at the flagged nodes. */
void forest_drop(struct mined *mined, const bool *dropped);

/* Sums the weights, and keeps only the nodes that the samples reach. */
void forest_tidy(struct mined *mined);

#endif
