/* The numbers of the machine formats. At 10,000 rows a second, printf would be most of the work. */
#ifndef MONSTER_OUTPUT_DIGITS_H
#define MONSTER_OUTPUT_DIGITS_H

#include <stdint.h>

#include "base/buffer.h"

/* Seconds with nine decimals. */
void digits_seconds(struct hpci_buffer *out, uint64_t ns);

/* As hpci_format_exact(), so nothing for a value that is not finite. */
void digits_value(struct hpci_buffer *out, double value);

/* To six decimals, but never 1 for less than the whole. */
double digits_round_coverage(float coverage);

#endif
