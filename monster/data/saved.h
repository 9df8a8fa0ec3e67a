/* The words of the saved-run format that its writer and its reader share. */
#ifndef MONSTER_DATA_SAVED_H
#define MONSTER_DATA_SAVED_H

#include <hpc/counters.h>

#define SAVED_FORMAT "monster-run"

enum {
    SAVED_VERSION = 1,
    SAVED_KIND_COUNT = 3,
};

/* By enum hpc_column_kind. */
extern const char *const saved_kind_names[SAVED_KIND_COUNT];

#endif
