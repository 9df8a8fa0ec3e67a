/* Stack depth over time, a bar a column, on which a range can be selected. */
#ifndef SHIKARI_READ_BROWSE_DEPTH_CHART_H
#define SHIKARI_READ_BROWSE_DEPTH_CHART_H

#include "shikari/read/analyze/timeline.h"
#include "shikari/read/browse/screen.h"
#include "shikari/read/views/palette.h"

/* Zeroed but for `mined`, it is ready to draw. */
struct depth_chart {
    const struct mined *mined;
    struct time_range range;
    struct timeline_column *columns;
    uint32_t *depths;
    int count; /* of columns; they are made again when the screen's width changes */
    uint32_t deepest;
    int cursor, anchor;
    bool has_anchor;
};

void depth_chart_free(struct depth_chart *chart);
void depth_chart_take_key(struct depth_chart *chart, int key);

/* From the anchor to the cursor, or the cursor's column alone. */
struct time_range depth_chart_selection(const struct depth_chart *chart);

/* The band's last row is the axis. Only an active chart shows its cursor. */
void depth_chart_draw(struct depth_chart *chart, const struct palette *palette, struct band band,
                      bool active);

#endif
