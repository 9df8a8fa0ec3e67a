/* What the tables of `shikari size` say in place of a profile's heading and overview. */
#ifndef SHIKARI_READ_VIEWS_SIZE_SUMMARY_H
#define SHIKARI_READ_VIEWS_SIZE_SUMMARY_H

#include "shikari/read/analyze/mined.h"

#include <stdio.h>

/* The exact sums of text, data and bss, and the length of the file. */
void size_summary_print_sums(const struct recording *recording, const char *before, FILE *out);

/* The largest sections, source files, and functions or variables. */
void size_summary_print_overview(const struct mined *mined, FILE *out);

#endif
