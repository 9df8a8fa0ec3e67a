/* Places the widgets on a screen of any size, between a title and a line of hints. */
#ifndef SHIKARI_READ_BROWSE_LAYOUT_H
#define SHIKARI_READ_BROWSE_LAYOUT_H

#include "shikari/read/browse/browser.h"

extern const char *const layout_view_names[OUTLINE_VIEW_COUNT];

void layout_draw(struct browser *browser);

#endif
