/* An outline as a table: self, total, function and library. */
#ifndef SHIKARI_READ_BROWSE_OUTLINE_DRAW_H
#define SHIKARI_READ_BROWSE_OUTLINE_DRAW_H

#include "shikari/read/browse/outline.h"
#include "shikari/read/browse/screen.h"
#include "shikari/read/views/palette.h"

void outline_draw(struct outline *outline, const struct palette *palette, struct band band);

#endif
