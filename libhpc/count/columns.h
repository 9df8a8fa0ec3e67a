/* What a set tells about its columns. */
#ifndef HPCI_COUNT_COLUMNS_H
#define HPCI_COUNT_COLUMNS_H

#include "count/set.h"

/* Describes the columns and writes the first notes, once the layout is final. */
int hpci_columns_describe(hpc_counters *set, bool with_inputs);

#endif
