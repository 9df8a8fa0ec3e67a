/* shikari record --list-presets. */
#ifndef SHIKARI_RECORD_PRESET_LIST_H
#define SHIKARI_RECORD_PRESET_LIST_H

#include "shikari/record/presets.h"

/* A table on stdout. What a preset samples here comes from a real open. */
int presets_print(const struct presets *presets);

#endif
