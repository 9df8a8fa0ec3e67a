/* Turns the lines of a saved run into its header, rows and ending. Unknown keys are ignored. */
#ifndef MONSTER_DATA_DECODE_H
#define MONSTER_DATA_DECODE_H

#include <jansson.h>

#include "monster/data/run.h"

int decode_header(const json_t *header, struct run *run);

/* These two fill the first `count` values, and return false, with the cause in
 * hpc_last_error(), if the record is damaged. The row's
 * strings belong to the record. */
bool decode_row(const json_t *record, const struct run *run, size_t count, struct row *row,
                struct hpc_value *values);
bool decode_ending(const json_t *end, struct run *run, size_t count, struct ending *ending,
                   struct hpc_value *totals);

#endif
