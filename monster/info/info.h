/* The two outputs of `monster info`. */
#ifndef MONSTER_INFO_INFO_H
#define MONSTER_INFO_INFO_H

#include "base/buffer.h"

#include <hpc/machine.h>

/* One thing that a user may want to measure. */
struct ability {
    const char *key;
    const char *title;
    char *obstacle; /* its cause and cure; NULL if this user can */
};

struct info {
    const struct hpc_machine *machine;
    const struct ability *abilities;
    size_t ability_count;
};

void info_write_text(struct hpci_buffer *out, const struct info *info);
void info_write_json(struct hpci_buffer *out, const struct info *info);

#endif
