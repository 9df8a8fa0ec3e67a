/* Annotated code, with the trail of calls and branches that led to it. */
#ifndef SHIKARI_READ_BROWSE_CODE_VIEW_H
#define SHIKARI_READ_BROWSE_CODE_VIEW_H

#include "base/array.h"
#include "shikari/read/annotate/annotation.h"
#include "shikari/read/browse/cursor.h"
#include "shikari/read/browse/screen.h"

struct code_place {
    uint32_t function;
    enum annotation_mode mode;
    struct cursor cursor;
};

struct code_view {
    const struct mined *mined;
    struct annotation_options options;
    struct annotation annotation;
    struct cursor cursor;
    HPCI_ARRAY(struct code_place) trail;
};

/* Opens at the function's hottest row. */
void code_view_open(struct code_view *view, const struct mined *mined, uint32_t function,
                    const struct annotation_options *options);
void code_view_close(struct code_view *view);

/* Returns false if the key goes back from the start of the trail. */
bool code_view_take_key(struct code_view *view, int key);
void code_view_draw(struct code_view *view, struct band band);

#endif
