/* An outline as a table: self, total, function and library. */
#ifndef SHIKARI_BROWSE_OUTLINE_DRAW_H
#define SHIKARI_BROWSE_OUTLINE_DRAW_H

#include "shikari/browse/outline.h"
#include "shikari/browse/screen.h"
#include "shikari/export/palette.h"

void outline_draw(struct outline *outline, const struct palette *palette, struct band band);

#endif
