#include "shikari/read/export/numbering.h"

#include "cli/exit.h"

#include <stdlib.h>

uint32_t numbering_of(struct numbering *numbering, uint64_t id)
{
    uint64_t *number_plus_one = must(hpci_map_slot(&numbering->numbers, id));

    if (*number_plus_one == 0) {
        or_die(HPCI_PUSH(&numbering->ids, id));
        *number_plus_one = numbering->ids.count;
    }
    return (uint32_t)(*number_plus_one - 1);
}

void numbering_free(struct numbering *numbering)
{
    free(numbering->ids.items);
    hpci_map_free(&numbering->numbers);
}
