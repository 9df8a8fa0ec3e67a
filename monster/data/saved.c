#include "monster/data/saved.h"

const char *const saved_kind_names[SAVED_KIND_COUNT] = {
    [HPC_COLUMN_COUNT] = "count", [HPC_COLUMN_LEVEL] = "level", [HPC_COLUMN_FORMULA] = "formula"};
