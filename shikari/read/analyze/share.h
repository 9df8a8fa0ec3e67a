/* Percentages of a profile's weight. */
#ifndef SHIKARI_READ_ANALYZE_SHARE_H
#define SHIKARI_READ_ANALYZE_SHARE_H

#include <stdint.h>

/* Takes "2.5" or "2.5%", from 0 to 100. Returns 0 or a negative errno. */
int share_parse(const char *text, double *percent);

/* The same with no upper limit, for a change. */
int share_parse_change(const char *text, double *percent);

/* The least weight that is `percent` of `whole` or more. */
uint64_t share_of(uint64_t whole, double percent);

#endif
