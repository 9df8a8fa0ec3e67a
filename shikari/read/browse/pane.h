/* Lines of text, some of which a band of the screen shows. With an empty band, they are only
 * counted. */
#ifndef SHIKARI_READ_BROWSE_PANE_H
#define SHIKARI_READ_BROWSE_PANE_H

#include "shikari/read/browse/screen.h"

struct pane {
    struct band band;
    int line; /* the next, counted from the band's top: negative above it */
};

void pane_line(struct pane *pane, const char *text, attr_t style);

/* Wraps the text at spaces. `lead` goes before its first line, and later ones are indented. */
void pane_paragraph(struct pane *pane, const char *lead, const char *text);

#endif
