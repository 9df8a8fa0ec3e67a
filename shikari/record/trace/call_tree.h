/* One thread's calls, by the path that led to each, rebuilt from its probes. */
#ifndef SHIKARI_RECORD_TRACE_CALL_TREE_H
#define SHIKARI_RECORD_TRACE_CALL_TREE_H

#include "base/array.h"
#include "base/map.h"
#include "shikari/record/preload/protocol.h"
#include "shikari/record/source.h"

#define CALL_TREE_TOO_DEEP "Calls more than %d deep are shown at that depth."

enum {
    CALL_ROOT = 0,            /* the node of no function */
    CALL_EARLIER_CALLERS = 1, /* the function at the root of a shortened path */
    MAX_OPEN_CALLS = 1 << 24,
};

struct call_node {
    uint64_t function;
    uint32_t parent, depth;
    uint32_t last_child;
    uint32_t stack; /* the recorder's id */
    /* Since the last report. The time is the node's own, and may be below 0 for a while because
     * the probes' cost is an average. */
    uint64_t calls;
    double ns;
    uint64_t first_time;
    bool listed;
};

struct open_call {
    uint64_t frame;
    uint32_t node;
    uint32_t call_site, probe_site;
};

struct call_tree {
    HPCI_ARRAY(struct call_node) nodes;
    size_t named_nodes; /* those below have their stack id */
    struct hpci_map node_by_hash;
    HPCI_ARRAY(struct open_call) open;
    HPCI_ARRAY(uint32_t) changed; /* the nodes that are `listed` */
    uint64_t time;                /* up to which the thread's time is charged */
    double owed_ns;               /* the tracing's own, to take from the next charge */
    bool too_deep;
    bool is_full; /* a path that is new is shortened to its last two functions */
};

struct call_meter {
    bool measuring;
    double probe_ns;
};

void call_tree_init(struct call_tree *tree);
void call_tree_free(struct call_tree *tree);

void call_tree_enter(struct call_tree *tree, const struct probe_message *probe,
                     const struct call_meter *meter);
void call_tree_leave(struct call_tree *tree, const struct probe_message *probe,
                     const struct call_meter *meter);

/* For a probe that does not name its function: closes up to `count` of the innermost calls. */
void call_tree_close(struct call_tree *tree, size_t count, uint64_t time,
                     const struct call_meter *meter);

/* Charges the innermost open call with the time up to `time`. */
void call_tree_charge(struct call_tree *tree, uint64_t time, const struct call_meter *meter);

/* Opens, in an empty tree, the calls that are open in another, without counting them. */
void call_tree_inherit(struct call_tree *tree, const struct call_tree *parent);

/* Closes the calls whose frames lie below a stack pointer. */
void call_tree_unwind(struct call_tree *tree, uint64_t stack_pointer);

/* Gives new nodes their stacks. Call it while the process's mappings are those that they mean. */
int call_tree_name(struct call_tree *tree, struct recorder *recorder, int32_t pid);
/* The same for the first of them, given the stack of its function alone. */
void call_tree_name_next(struct call_tree *tree, struct recorder *recorder, uint32_t leaf);

/* Emits what each named node has gained, with the weights time and calls. `thread` gives the IDs,
 * and the time unless that is 0. */
int call_tree_emit(struct call_tree *tree, struct recorder *recorder,
                   const struct recorder_sample *thread);

#endif
