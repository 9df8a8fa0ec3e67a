/* Pieces of SVG that every picture needs. They suit HTML and other XML as well. */
#ifndef CLI_SVG_H
#define CLI_SVG_H

#include <stdio.h>

#include "base/error.h"

/* Writes text so that it stays text in an element or a quoted attribute. Control characters and
 * bytes that are not UTF-8, which XML cannot hold, show as \xNN. */
void svg_write_text(FILE *out, const char *text);

/* Writes markup, with decimal points in any locale. */
void svg_printf(FILE *out, const char *format, ...) HPCI_PRINTF(2, 3);

/* Opens an <svg> element with a white ground. It has no prolog, ids or style sheet, so it is a
 * whole file and can also stand inside HTML. */
void svg_begin(FILE *out, int width, int height);
void svg_end(FILE *out);

/* Writes a <text> element. `attributes` is markup, such as "text-anchor=\"end\"", or "". */
void svg_label(FILE *out, double x, double y, const char *attributes, const char *text);

#endif
