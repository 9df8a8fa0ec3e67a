/* Draws the branches of a tree before its names, in as few columns as the terminal demands.
 *
 *     main               main
 *       run                run
 *       |-parse            |-parse
 *       |   lex            | lex
 *       `-emit             `-emit
 *
 * The form on the right, for deep trees, puts an only child right below its parent. If that is
 * still too wide, deeper levels start again at the margin, behind the number of levels left out. */
#ifndef SHIKARI_READ_VIEWS_BRANCHES_H
#define SHIKARI_READ_VIEWS_BRANCHES_H

#include "base/array.h"
#include "base/buffer.h"
#include "shikari/read/analyze/tree.h"

struct branches {
    const struct tree *tree;
    uint64_t least;
    size_t levels_across;
    bool is_compact;
    struct hpci_buffer guides;  /* two characters a level, for the rows below the last one drawn */
    HPCI_ARRAY(size_t) lengths; /* of the guides below the ancestor at each depth */
    struct hpci_buffer row;
};

/* Nodes lighter than `least` will not be drawn. `width` is the terminal's, or 0 for a file. */
void branches_init(struct branches *branches, const struct tree *tree, uint64_t least,
                   size_t width);

/* Call it for the nodes in depth-first order. The text is valid until the next call. */
const char *branches_draw(struct branches *branches, uint32_t node, const char *name);

void branches_free(struct branches *branches);

#endif
