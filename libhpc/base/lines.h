/* The lines of a file that a person typed: any line ending, with or without a byte-order mark, in
 * UTF-8, UTF-16 or Windows-1252. Lines come out as UTF-8. */
#ifndef HPC_BASE_LINES_H
#define HPC_BASE_LINES_H

#include <stdint.h>

#include "base/buffer.h"

struct hpci_lines {
    struct hpci_buffer text;
    size_t offset;
    uint32_t number; /* of the line last returned, from 1 */
};

/* Copies the bytes. Fails, with nothing to free, if they are not text. */
int hpci_lines_open(struct hpci_lines *lines, const void *bytes, size_t size);

/* The next line, trimmed, with no-break spaces made plain; NULL at the end. Blank lines are
 * returned too. It may be changed in place, and stays until hpci_lines_close(). */
char *hpci_lines_next(struct hpci_lines *lines);

void hpci_lines_close(struct hpci_lines *lines);

#endif
