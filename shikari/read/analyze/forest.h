/* The stacks of a `struct mined` while steps work on them. A step edits the nodes in place, and
 * leaves behind those that no sample reaches any more; forest_tidy clears them away. */
#ifndef SHIKARI_READ_ANALYZE_FOREST_H
#define SHIKARI_READ_ANALYZE_FOREST_H

#include "shikari/read/analyze/mined.h"

/* Makes the nodes of all the catalog's stacks. */
void forest_grow(struct mined *mined);

/* Takes the flagged nodes out of their stacks. Their weight goes to the nearest caller that stays,
 * or to [other] if none does. */
void forest_remove(struct mined *mined, const bool *removed);

/* Drops the samples that end at the flagged nodes. */
void forest_drop(struct mined *mined, const bool *dropped);

/* Sums the weights, and keeps only the nodes that the samples reach. */
void forest_tidy(struct mined *mined);

/* A depth-first walk, which meets each node twice: before its callees and after them. A node may
 * be given another caller as it is left. */
struct forest_walk {
    uint32_t node;
    bool leaving;
    const struct mined_node *nodes;
    struct forest_links *links;
    uint32_t caller; /* the node's, when the walk reached it */
};

struct forest_walk forest_walk_begin(const struct mined *mined);

/* Returns false at the end, and has then freed the walk. */
bool forest_walk_next(struct forest_walk *walk);

#endif
