#include "shikari/record/trace/call_tree.h"

#include "cli/exit.h"

/* A frame this far above another is on a different stack, such as a signal handler's. */
#define OTHER_STACK_BYTES (UINT64_C(1) << 30)

void call_tree_init(struct call_tree *tree)
{
    *tree = (struct call_tree){.named_nodes = CALL_ROOT + 1};
    or_die(HPCI_RESIZE(&tree->nodes, CALL_ROOT + 1));
}

void call_tree_free(struct call_tree *tree)
{
    HPCI_ARRAY_FREE(&tree->nodes);
    HPCI_ARRAY_FREE(&tree->open);
    HPCI_ARRAY_FREE(&tree->changed);
    hpci_map_free(&tree->node_by_hash);
}

static uint32_t innermost_node(const struct call_tree *tree)
{
    return tree->open.count ? tree->open.items[tree->open.count - 1].node : CALL_ROOT;
}

/* Returns CALL_ROOT for a child that is missing and may not be added. */
static uint32_t find_child(struct call_tree *tree, uint32_t parent, uint64_t function, bool may_add)
{
    uint64_t hash = function ^ (uint64_t)parent << 40;

    for (const uint64_t *known; (known = hpci_map_find(&tree->node_by_hash, hash)); hash++)
        if (tree->nodes.items[*known].function == function &&
            tree->nodes.items[*known].parent == parent)
            return (uint32_t)*known;
    if (!may_add)
        return CALL_ROOT;
    or_die(hpci_map_put(&tree->node_by_hash, hash, tree->nodes.count));
    const struct call_node node = {function, parent, .depth = tree->nodes.items[parent].depth + 1};
    or_die(HPCI_PUSH(&tree->nodes, node));
    return (uint32_t)tree->nodes.count - 1;
}

static __attribute__((noinline)) uint32_t look_up_child(struct call_tree *tree, uint32_t parent,
                                                        uint64_t function)
{
    const uint32_t child =
        find_child(tree, parent, function, !tree->is_full || parent == CALL_ROOT);

    if (child != CALL_ROOT)
        return child;
    const uint32_t root = find_child(tree, CALL_ROOT, CALL_EARLIER_CALLERS, true);
    const uint32_t caller = find_child(tree, root, tree->nodes.items[parent].function, true);
    return find_child(tree, caller, function, true);
}

/* Past the deepest stack, a call takes its caller's place: each function's totals stay exact. */
static inline uint32_t child_of(struct call_tree *tree, uint32_t parent, uint64_t function)
{
    if (tree->nodes.items[parent].depth == MAX_FRAMES) {
        parent = tree->nodes.items[parent].parent;
        tree->too_deep = true;
    }
    const uint32_t last = tree->nodes.items[parent].last_child;
    if (last && tree->nodes.items[last].function == function)
        return last;
    const uint32_t child = look_up_child(tree, parent, function);
    tree->nodes.items[parent].last_child = child;
    return child;
}

static inline struct call_node *touch(struct call_tree *tree, uint32_t index, uint64_t time)
{
    struct call_node *const node = &tree->nodes.items[index];

    if (!node->listed) {
        node->listed = true;
        node->first_time = time;
        or_die(HPCI_PUSH(&tree->changed, index));
    }
    return node;
}

static inline void charge(struct call_tree *tree, uint64_t time, const struct call_meter *meter)
{
    if (time < tree->time)
        time = tree->time;
    if (meter->measuring && tree->open.count)
        touch(tree, innermost_node(tree), tree->time)->ns +=
            (double)(int64_t)(time - tree->time) - tree->owed_ns;
    tree->time = time;
    tree->owed_ns = 0;
}

void call_tree_charge(struct call_tree *tree, uint64_t time, const struct call_meter *meter)
{
    charge(tree, time, meter);
}

static bool is_below(const struct open_call *call, uint64_t frame)
{
    return call->frame && call->frame < frame && frame - call->frame < OTHER_STACK_BYTES;
}

void call_tree_unwind(struct call_tree *tree, uint64_t stack_pointer)
{
    while (tree->open.count && is_below(&tree->open.items[tree->open.count - 1], stack_pointer))
        tree->open.count--;
}

/* longjmp, and exceptions in clang's code, leave functions without their probes. Inlined functions
 * share their host's frame and call site, but no two open ones have the same probe. */
static inline void close_abandoned(struct call_tree *tree, const struct probe_message *probe)
{
    const struct open_call *const open = tree->open.items;

    call_tree_unwind(tree, probe->frame);
    if (probe->header.type != MESSAGE_ENTER || !probe->frame)
        return;
    for (size_t at = tree->open.count; at-- && open[at].frame == probe->frame;)
        if (open[at].call_site != probe->call_site || open[at].probe_site == probe->probe_site)
            tree->open.count = at;
}

void call_tree_enter(struct call_tree *tree, const struct probe_message *probe,
                     const struct call_meter *meter)
{
    close_abandoned(tree, probe);
    tree->owed_ns += meter->probe_ns;
    charge(tree, probe->time, meter);
    const uint32_t node = child_of(tree, innermost_node(tree), probe->function);
    if (meter->measuring)
        touch(tree, node, probe->time)->calls++;
    if (tree->open.count == MAX_OPEN_CALLS)
        return;
    if (tree->open.count == tree->open.capacity)
        or_die(HPCI_RESERVE(&tree->open, tree->open.count + 1));
    tree->open.items[tree->open.count++] =
        (struct open_call){probe->frame, node, probe->call_site, probe->probe_site};
}

void call_tree_leave(struct call_tree *tree, const struct probe_message *probe,
                     const struct call_meter *meter)
{
    close_abandoned(tree, probe);
    size_t at = tree->open.count;
    while (at && tree->nodes.items[tree->open.items[at - 1].node].function != probe->function)
        at--;
    if (!at)
        return;
    tree->open.count = at;
    tree->owed_ns += meter->probe_ns;
    charge(tree, probe->time, meter);
    tree->open.count--;
}

void call_tree_close(struct call_tree *tree, size_t count, uint64_t time,
                     const struct call_meter *meter)
{
    tree->owed_ns += meter->probe_ns;
    charge(tree, time, meter);
    tree->open.count -= count < tree->open.count ? count : tree->open.count;
}

void call_tree_inherit(struct call_tree *tree, const struct call_tree *parent)
{
    HPCI_EACH(call, &parent->open) {
        struct open_call copy = *call;
        copy.node = child_of(tree, innermost_node(tree), parent->nodes.items[call->node].function);
        or_die(HPCI_PUSH(&tree->open, copy));
    }
}

void call_tree_name_next(struct call_tree *tree, struct recorder *recorder, uint32_t leaf)
{
    struct call_node *const node = &tree->nodes.items[tree->named_nodes++];

    node->stack = recorder_call(recorder, tree->nodes.items[node->parent].stack, leaf);
}

int call_tree_name(struct call_tree *tree, struct recorder *recorder, int32_t pid)
{
    while (tree->named_nodes < tree->nodes.count) {
        const int64_t leaf =
            recorder_stack(recorder, pid, &tree->nodes.items[tree->named_nodes].function, 1,
                           RECORDER_STACK_EXACT_LEAF);
        if (leaf < 0)
            return (int)leaf;
        call_tree_name_next(tree, recorder, (uint32_t)leaf);
    }
    return 0;
}

int call_tree_emit(struct call_tree *tree, struct recorder *recorder,
                   const struct recorder_sample *thread)
{
    int status = 0;

    HPCI_EACH(index, &tree->changed) {
        struct call_node *const node = &tree->nodes.items[*index];
        const uint64_t ns = node->ns > 0 && node->ns < 0x1p63 ? (uint64_t)node->ns : 0;
        const struct recorder_sample sample = {
            .time = thread->time ? thread->time : node->first_time,
            .pid = thread->pid,
            .tid = thread->tid,
            .cpu = RECORDER_NO_CPU,
            .stack = node->stack,
            .summed = true,
            .samples = node->calls,
            .weights = {ns, node->calls},
        };
        if (status == 0 && (ns || node->calls))
            status = recorder_emit(recorder, &sample);
        node->ns -= (double)ns;
        node->calls = 0;
        node->listed = false;
    }
    tree->changed.count = 0;
    return status;
}
