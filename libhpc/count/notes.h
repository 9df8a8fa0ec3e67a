/* Sentences for the user. One thread adds them, without allocating, while others may read. */
#ifndef HPCI_COUNT_NOTES_H
#define HPCI_COUNT_NOTES_H

#include "base/error.h"

#include <stdatomic.h>
#include <stddef.h>

struct hpci_notes {
    char text[6 * HPCI_ERROR_SIZE]; /* a NUL ends each */
    size_t used;
    atomic_size_t count;
};

/* Skips a note that is there already, or for which there is no room. */
void hpci_notes_add(struct hpci_notes *notes, const char *format, ...) HPCI_PRINTF(2, 3);

/* NULL past the last. */
const char *hpci_notes_get(const struct hpci_notes *notes, size_t index);

#endif
