/* What `monster list` and `monster info` share. */
#ifndef MONSTER_INFO_LISTING_H
#define MONSTER_INFO_LISTING_H

#include "base/buffer.h"

#include <stdbool.h>

enum {
    LISTING_JSON_VERSION = 1
};

/* Whether the value of --format asks for JSON. Dies unless it is that or a table. */
bool listing_wants_json(const char *format);

/* Appends the text as lines that fit stdout: `lead`, then as many spaces on the later ones. */
void listing_paragraph(struct hpci_buffer *out, const char *lead, const char *text);

/* The last error without the names that stand before its cause. */
const char *listing_cause(void);

/* Writes the buffer to stdout, frees it, and returns the exit status. */
int listing_finish(struct hpci_buffer *out);

#endif
