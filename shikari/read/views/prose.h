/* Sentences for a terminal: escaped, and wrapped at spaces. */
#ifndef SHIKARI_READ_VIEWS_PROSE_H
#define SHIKARI_READ_VIEWS_PROSE_H

#include "base/error.h"

#include <stdio.h>

/* The terminal's columns, or a readable width for a file. */
size_t prose_width(FILE *out);

/* Writes a paragraph; its later lines are indented. */
void prose(FILE *out, const char *format, ...) HPCI_PRINTF(2, 3);

/* Writes one line, cut to the width. */
void prose_line(FILE *out, const char *text);

static inline const char *plural(size_t count, const char *one, const char *several)
{
    return count == 1 ? one : several;
}

#endif
