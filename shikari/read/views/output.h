/* Text on its way to an export. */
#ifndef SHIKARI_READ_VIEWS_OUTPUT_H
#define SHIKARI_READ_VIEWS_OUTPUT_H

#include "base/buffer.h"
#include "shikari/store/catalog.h"

#include <stdio.h>

/* The text on one line, as UTF-8 with no control codes. It lasts until `scratch` is used again. */
const char *output_printable(struct hpci_buffer *scratch, const char *text);

/* The ID that a symbol server would know the image by, or "". */
const char *output_build_id(const struct catalog *catalog, const struct image *image);

/* Writes text so that it stays text in an element or a quoted attribute. */
void output_markup(FILE *out, const char *text);

/* Writes out a buffer that has grown large, but for the last byte, by which base/json.h places
 * its commas. */
void output_spill(struct hpci_buffer *buffer, FILE *out);

/* Writes out what is left, and frees the buffer. */
void output_finish(struct hpci_buffer *buffer, FILE *out);

#endif
