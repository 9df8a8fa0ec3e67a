/* The layout of the stack chart. A track holds threads that follow one another in time, so the
 * thousand processes of a build need only as many tracks as it had jobs. */
#ifndef SHIKARI_READ_EXPORT_TRACKS_H
#define SHIKARI_READ_EXPORT_TRACKS_H

#include "shikari/read/analyze/timeline.h"
#include "shikari/read/export/canvas.h"

enum {
    TRACK_COLUMN_WIDTH = 2,
    TRACK_COLUMNS = CANVAS_INNER_WIDTH / TRACK_COLUMN_WIDTH,
    TRACK_MOST_ROWS = 300,
    MOST_TRACKS = 8,
};

struct track {
    /* By column. The one after the last is always empty. */
    const struct lane *lanes[TRACK_COLUMNS + 1]; /* from a thread's first sample to its last */
    uint32_t nodes[TRACK_COLUMNS + 1];           /* of the canvas's tree */
};

struct tracks {
    struct time_range range;
    struct lanes lanes;
    struct track items[MOST_TRACKS];
    uint32_t count;
    bool is_cut; /* some stack is deeper than TRACK_MOST_ROWS */
    uint32_t threads_left_out;
    uint64_t weight_left_out;
};

/* The costliest threads get their places first. */
struct tracks *tracks_new(const struct canvas *canvas);
void tracks_free(struct tracks *tracks);

typedef void track_visitor(void *context, const struct tree_node *node, uint32_t from, uint32_t to);

/* Visits each box: a call that lasts from one column up to another. */
void track_each_box(const struct track *track, const struct tree *tree, track_visitor *visit,
                    void *context);

#endif
