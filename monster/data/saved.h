/* The words of the saved-run format that its writer and its reader share. */
#ifndef MONSTER_DATA_SAVED_H
#define MONSTER_DATA_SAVED_H

#include <hpc/counters.h>

#include "base/buffer.h"

#define SAVED_FORMAT "monster-run"

enum {
    SAVED_VERSION = 1,
    SAVED_FLAG_COUNT = 4,
    SAVED_KIND_COUNT = 3,
};

/* By bit of enum hpc_value_flag, and by enum hpc_column_kind. CSV uses the same flags. */
extern const char *const saved_flag_names[SAVED_FLAG_COUNT];
extern const char *const saved_kind_names[SAVED_KIND_COUNT];

/* Appends the names of the flags, with spaces between. */
void saved_list_flags(struct hpci_buffer *out, uint32_t flags);

#endif
