#include "shikari/read/views/branches.h"

#include "cli/exit.h"

enum {
    LEVEL_WIDTH = 2,
    COLUMNS_FOR_THE_REST = 64, /* the costs, a name and a library */
    FEWEST_LEVELS = 6,
    LEVELS_IN_A_FILE = 24,
};

void branches_init(struct branches *branches, const struct tree *tree, uint64_t least, size_t width)
{
    *branches = (struct branches){.tree = tree, .least = least, .levels_across = LEVELS_IN_A_FILE};
    if (width)
        branches->levels_across = width > COLUMNS_FOR_THE_REST + FEWEST_LEVELS * LEVEL_WIDTH
                                      ? (width - COLUMNS_FOR_THE_REST) / LEVEL_WIDTH
                                      : FEWEST_LEVELS;
    for (uint32_t i = 1; i < tree->nodes.count; i++)
        branches->is_compact |= tree->nodes.items[i].total >= least &&
                                tree->nodes.items[i].depth > branches->levels_across;
}

static bool is_drawn(const struct branches *branches, uint32_t node)
{
    return node && branches->tree->nodes.items[node].total >= branches->least;
}

/* What a node adds to its parent's guides: on its own row, and on the rows below it. */
struct connector {
    const char *own, *below;
};

static struct connector connector_of(const struct branches *branches, uint32_t id)
{
    const struct tree_node *nodes = branches->tree->nodes.items, *node = &nodes[id];
    if (node->depth == 1)
        return (struct connector){"", ""};
    if (is_drawn(branches, node->next_sibling))
        return (struct connector){"|-", "| "};
    if (nodes[node->parent].first_child != id)
        return (struct connector){"`-", "  "};
    /* Only the roots may stand at the margin. */
    return branches->is_compact && node->depth > 2 ? (struct connector){"", ""}
                                                   : (struct connector){"  ", "  "};
}

const char *branches_draw(struct branches *branches, uint32_t node, const char *name)
{
    const struct connector connector = connector_of(branches, node);
    uint32_t depth = branches->tree->nodes.items[node].depth;
    or_die(HPCI_RESIZE(&branches->lengths, depth + 1));
    size_t inherited = branches->lengths.items[depth - 1];
    hpci_buffer_truncate(&branches->guides, inherited);
    hpci_buffer_text(&branches->guides, connector.below);
    or_die(hpci_buffer_status(&branches->guides));
    branches->lengths.items[depth] = branches->guides.size;

    size_t levels = branches->guides.size / LEVEL_WIDTH;
    size_t left_out = levels ? (levels - 1) / branches->levels_across * branches->levels_across : 0;
    hpci_buffer_truncate(&branches->row, 0);
    if (left_out)
        hpci_buffer_printf(&branches->row, "+%zu ", left_out);
    hpci_buffer_printf(&branches->row, "%.*s%s%s", (int)(inherited - left_out * LEVEL_WIDTH),
                       hpci_buffer_string(&branches->guides) + left_out * LEVEL_WIDTH,
                       connector.own, name);
    return hpci_buffer_string(&branches->row);
}

void branches_free(struct branches *branches)
{
    hpci_buffer_free(&branches->guides);
    hpci_buffer_free(&branches->row);
    HPCI_ARRAY_FREE(&branches->lengths);
}
