/* Collapses recursion: a call of a function that is on the stack already takes the place of that
 * earlier call. One walk keeps the collapsed stack of the node that it is at, so the time does not
 * depend on the depth. */
#include "shikari/read/analyze/forest.h"
#include "shikari/read/analyze/steps.h"
#include "shikari/store/memory.h"

#include <stdlib.h>

/* What entering a node overwrote. */
struct undo {
    uint32_t depth, node, level;
};

struct collapse {
    struct mined *mined;
    uint32_t *stack;  /* nodes; level 0 is the root */
    uint32_t depth;   /* the innermost level */
    uint32_t *levels; /* by function: where it was last put, which another may have taken since */
    struct undo *undos;
    uint32_t undo_count;
};

static void enter(struct collapse *collapse, uint32_t node)
{
    uint32_t function = mined_function(collapse->mined, node), last = collapse->levels[function];
    bool recurs = last && last <= collapse->depth &&
                  mined_function(collapse->mined, collapse->stack[last]) == function;
    uint32_t level = recurs ? last : collapse->depth + 1;
    collapse->undos[collapse->undo_count++] =
        (struct undo){collapse->depth, collapse->stack[level], last};
    collapse->stack[level] = node;
    collapse->depth = collapse->levels[function] = level;
}

static void leave(struct collapse *collapse, uint32_t node)
{
    const struct undo undo = collapse->undos[--collapse->undo_count];
    collapse->mined->nodes[node].caller = collapse->stack[collapse->depth - 1];
    collapse->stack[collapse->depth] = undo.node;
    collapse->levels[mined_function(collapse->mined, node)] = undo.level;
    collapse->depth = undo.depth;
}

int step_collapse_recursion(struct mined *mined, const char *argument)
{
    (void)argument;
    struct collapse collapse = {
        .mined = mined,
        .stack = NEW_ARRAY(uint32_t, mined->catalog->functions.count + 1),
        .levels = NEW_ARRAY(uint32_t, mined->catalog->functions.count),
        .undos = NEW_ARRAY(struct undo, mined->node_count),
    };
    for (struct forest_walk at = forest_walk_begin(mined); forest_walk_next(&at);)
        (at.leaving ? leave : enter)(&collapse, at.node);
    free(collapse.undos);
    free(collapse.levels);
    free(collapse.stack);
    return 0;
}
