#include "shikari/read/export/tracks.h"

#include "shikari/store/memory.h"

#include <stdlib.h>

static struct track *find_room(struct tracks *tracks, uint32_t from, uint32_t to)
{
    for (uint32_t i = 0; i < tracks->count; i++) {
        uint32_t at = from;

        while (at < to && !tracks->items[i].lanes[at])
            at++;
        if (at == to)
            return &tracks->items[i];
    }
    return tracks->count < MOST_TRACKS ? &tracks->items[tracks->count++] : NULL;
}

static uint32_t outer_calls(struct tracks *tracks, const struct tree *tree, uint32_t node)
{
    for (; tree->nodes.items[node].depth > TRACK_MOST_ROWS; node = tree->nodes.items[node].parent)
        tracks->is_cut = true;
    return node;
}

static void place(struct tracks *tracks, const struct canvas *canvas, const struct lane *lane)
{
    struct timeline_column columns[TRACK_COLUMNS] = {0};
    uint32_t from = 0, to = TRACK_COLUMNS;

    timeline_fill(canvas->mined, lane, tracks->range, columns, TRACK_COLUMNS);
    while (from < to && !columns[from].node)
        from++;
    while (from < to && !columns[to - 1].node)
        to--;
    /* The next thread may start within the column where the last one ended. */
    uint32_t edge = to - from > 2;
    struct track *track = find_room(tracks, from + edge, to - edge);
    if (!track) {
        tracks->threads_left_out++;
        tracks->weight_left_out += lane->weight;
        return;
    }
    for (uint32_t at = from; at < to; at++) {
        if (track->lanes[at])
            continue;
        track->lanes[at] = lane;
        track->nodes[at] =
            outer_calls(tracks, &canvas->tree, canvas->tree.node_of_mined[columns[at].node]);
    }
}

struct tracks *tracks_new(const struct canvas *canvas)
{
    struct tracks *tracks = NEW_ARRAY(struct tracks, 1);

    tracks->range = timeline_range(canvas->mined);
    lanes_build(canvas->mined, &tracks->lanes);
    for (uint32_t i = 0; i < tracks->lanes.count; i++)
        place(tracks, canvas, &tracks->lanes.items[i]);
    return tracks;
}

void tracks_free(struct tracks *tracks)
{
    lanes_free(&tracks->lanes);
    free(tracks);
}

/* From one column to the next, the calls below the common caller end, and new ones begin. */
void track_each_box(const struct track *track, const struct tree *tree, track_visitor *visit,
                    void *context)
{
    uint32_t began[TRACK_MOST_ROWS + 1] = {0};

    for (uint32_t at = 0; at <= TRACK_COLUMNS; at++) {
        const struct tree_node *ending = &tree->nodes.items[at ? track->nodes[at - 1] : 0];
        const struct tree_node *beginning = &tree->nodes.items[track->nodes[at]];
        bool is_new_thread = at && track->lanes[at] != track->lanes[at - 1];

        while (ending != beginning || (is_new_thread && ending->depth > 0)) {
            if (ending->depth >= beginning->depth) {
                visit(context, ending, began[ending->depth], at);
                ending = &tree->nodes.items[ending->parent];
            } else {
                began[beginning->depth] = at;
                beginning = &tree->nodes.items[beginning->parent];
            }
        }
    }
}
