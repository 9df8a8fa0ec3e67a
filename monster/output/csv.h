/* Rows as CSV: one line of names, and then data only. */
#ifndef MONSTER_OUTPUT_CSV_H
#define MONSTER_OUTPUT_CSV_H

#include "base/buffer.h"
#include "monster/data/run.h"

void csv_write_header(struct hpci_buffer *out, const struct run *run, bool for_terminal);

/* Marks are left out. */
void csv_write_row(struct hpci_buffer *out, const struct run *run, const struct row *row,
                   bool for_terminal);

#endif
