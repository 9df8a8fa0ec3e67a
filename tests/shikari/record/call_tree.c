/* The tree of a thread's calls, once it may hold no more whole paths. */
#include "shikari/record/trace/call_tree.h"
#include "tests/support/unit.h"

enum {
    LEFT = 0x100,
    RIGHT = 0x200,
    DEPTH = 10,
};

static const struct call_meter meter = {.measuring = true};

/* Each call has a path of its own. */
static void call_both(struct call_tree *tree, int depth, size_t most_nodes)
{
    for (uint64_t function = LEFT; depth && function <= RIGHT; function += LEFT) {
        tree->is_full = tree->nodes.count >= most_nodes;
        call_tree_enter(tree, &(struct probe_message){.function = function}, &meter);
        call_both(tree, depth - 1, most_nodes);
        call_tree_close(tree, 1, 0, &meter);
    }
}

static uint64_t calls_between(const struct call_tree *tree, uint64_t caller, uint64_t callee)
{
    uint64_t calls = 0;

    HPCI_EACH(node, &tree->nodes)
        if (node->function == callee && tree->nodes.items[node->parent].function == caller)
            calls += node->calls;
    return calls;
}

TEST(a_full_tree_stops_growing_and_keeps_counts_and_direct_callers)
{
    struct call_tree tree;

    call_tree_init(&tree);
    call_both(&tree, DEPTH, 100);
    ck_assert_uint_le(tree.nodes.count, 108);
    ck_assert_uint_eq(tree.open.count, 0);
    for (uint64_t callee = LEFT; callee <= RIGHT; callee += LEFT) {
        ck_assert_uint_eq(calls_between(&tree, 0, callee), 1);
        ck_assert_uint_eq(calls_between(&tree, LEFT, callee), (1 << (DEPTH - 1)) - 1);
        ck_assert_uint_eq(calls_between(&tree, RIGHT, callee), (1 << (DEPTH - 1)) - 1);
    }
    call_tree_free(&tree);
}
