/* The saved run, as JSON Lines: see doc/formats/saved-runs.md. */
#ifndef MONSTER_OUTPUT_JSONL_H
#define MONSTER_OUTPUT_JSONL_H

#include "base/buffer.h"
#include "monster/data/digest.h"

void jsonl_write_header(struct hpci_buffer *out, const struct run *run);
void jsonl_write_row(struct hpci_buffer *out, const struct run *run, const struct row *row);

/* The last line, which holds the notes from `first_note` on. Its presence marks a whole run. */
void jsonl_write_end(struct hpci_buffer *out, const struct digest *digest,
                     const struct ending *ending, size_t first_note);

#endif
