/* Under --jit: has Node describe its code, and removes the files that it makes only for that. */
#ifndef SHIKARI_RECORD_NODE_H
#define SHIKARI_RECORD_NODE_H

#include "base/map.h"
#include "shikari/record/environment.h"
#include "shikari/symbols/spaces.h"

struct node_folder {
    int fd;
    uint64_t device, inode;
};

/* All zero does nothing. */
struct node {
    bool is_asked;
    bool keeps_dumps;                         /* the user has asked for them too */
    bool was_left_out;                        /* since it could not have written its files */
    int64_t started;                          /* seconds since 1970 */
    struct hpci_map processes;                /* by their own PIDs: whether the jitdump must stay */
    HPCI_ARRAY32(struct node_folder) folders; /* in which they started */
    HPCI_ARRAY(const char *) command;
};

/* Sets the options, and returns the command to start, which lives as long as `node`. */
const char *const *node_prepare(struct node *node, environment *variables,
                                const char *const *command);

/* Call once `spaces` has had the mapping. Returns a sentence for the recording, or NULL. */
const char *node_see_mapping(struct node *node, const struct map_event *event);

/* Removes what is left, also of the other processes in `spaces`, and frees `node`. */
void node_finish(struct node *node, struct spaces *spaces);

#endif
