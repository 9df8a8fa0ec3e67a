/* Numbers the ids that an export uses 0, 1, 2..., so that it carries nothing that mining took
 * out. A zeroed numbering is empty. */
#ifndef SHIKARI_READ_EXPORT_NUMBERING_H
#define SHIKARI_READ_EXPORT_NUMBERING_H

#include "base/array.h"
#include "base/map.h"

struct numbering {
    HPCI_ARRAY32(uint64_t) ids; /* by number */
    struct hpci_map numbers;
};

/* The id's number; a new id gets the next one. */
uint32_t numbering_of(struct numbering *numbering, uint64_t id);
void numbering_free(struct numbering *numbering);

/* Two ids as one. */
static inline uint64_t id_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

#endif
