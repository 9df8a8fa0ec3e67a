#include "monster/data/saved.h"

const char *const saved_flag_names[SAVED_FLAG_COUNT] = {"estimated", "user-only", "not-counted",
                                                        "machine-wide"};

const char *const saved_kind_names[SAVED_KIND_COUNT] = {
    [HPC_COLUMN_COUNT] = "count", [HPC_COLUMN_LEVEL] = "level", [HPC_COLUMN_FORMULA] = "formula"};

void saved_list_flags(struct hpci_buffer *out, uint32_t flags)
{
    for (int bit = 0; bit < SAVED_FLAG_COUNT; bit++) {
        if (!(flags & 1U << bit))
            continue;
        if (flags & ((1U << bit) - 1))
            hpci_buffer_char(out, ' ');
        hpci_buffer_text(out, saved_flag_names[bit]);
    }
}
