/* The tree, the heavy tree and the hot path. */
#include "shikari/analyze/tree.h"
#include "shikari/views/view.h"

/* Deeper levels start again at the margin, behind their number. */
enum {
    LEVELS_ACROSS = 16
};

static void put_columns(struct view *view)
{
    cost_columns_first(view);
    group_columns(view, GROUP_FUNCTION);
    if (view->sheet.format != FORMAT_TABLE)
        sheet_column(&view->sheet, "depth", HPCI_RIGHT);
    cost_columns_last(view);
}

static void put_indented(struct view *view, const char *name, uint32_t level)
{
    struct hpci_buffer text = {0};
    if (level >= LEVELS_ACROSS)
        hpci_buffer_printf(&text, "+%u ", level / LEVELS_ACROSS * LEVELS_ACROSS);
    hpci_buffer_repeat(&text, "  ", level % LEVELS_ACROSS);
    hpci_buffer_text(&text, name);
    sheet_text(&view->sheet, hpci_buffer_string(&text));
    hpci_buffer_free(&text);
}

static void put_node(struct view *view, const struct tree_node *node, uint64_t self, bool indented)
{
    const struct catalog *catalog = view->mined->catalog;
    bool is_table = view->sheet.format == FORMAT_TABLE;
    cost_cells_first(view, self, node->total);
    put_indented(view, catalog_function_name(catalog, node->function),
                 is_table && indented ? node->depth - 1 : 0);
    sheet_text(&view->sheet, catalog_function_library(catalog, node->function));
    if (!is_table)
        sheet_integer(&view->sheet, node->depth);
    cost_cells_last(view, self, node->total);
}

static uint64_t weight_of_children(const struct tree *tree, uint32_t node)
{
    uint64_t weight = 0;
    for (uint32_t i = tree->nodes[node].first_child; i; i = tree->nodes[i].next_sibling)
        weight += tree->nodes[i].total;
    return weight;
}

/* In the heavy view all the weight is that of the outermost rows' own work. */
static void put_tree(struct view *view, struct tree *tree, bool is_heavy)
{
    put_columns(view);
    view->left_some = weight_of_children(tree, 0) < view->mined->total;
    for (uint32_t i = tree->nodes[0].first_child; i;) {
        const struct tree_node *node = &tree->nodes[i];
        bool admitted = view_admits(view, node->total);
        if (admitted) {
            put_node(view, node, !is_heavy ? node->self : node->parent ? 0 : node->total, true);
            view->left_some |= node->self + weight_of_children(tree, i) < node->total;
        }
        i = tree_next(tree, i, admitted);
    }
    tree_free(tree);
}

void view_tree(struct view *view)
{
    struct tree tree;
    tree_top_down(view->mined, &tree);
    put_tree(view, &tree, false);
}

void view_heavy(struct view *view)
{
    struct tree tree;
    tree_heavy(view->mined, view->least, &tree);
    put_tree(view, &tree, true);
}

void view_hot_path(struct view *view)
{
    struct tree tree;
    tree_top_down(view->mined, &tree);
    put_columns(view);
    uint32_t end = tree_hot_path(&tree, 0);
    for (uint32_t node = 0; node != end;) {
        node = tree.nodes[node].first_child;
        if (view_admits(view, tree.nodes[node].total))
            put_node(view, &tree.nodes[node], tree.nodes[node].self, false);
    }
    tree_free(&tree);
}
