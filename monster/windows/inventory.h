/* The target's windows and pixmaps at one moment. */
#ifndef MONSTER_WINDOWS_INVENTORY_H
#define MONSTER_WINDOWS_INVENTORY_H

#include "monster/windows/owners.h"
#include "monster/windows/window.h"

typedef HPCI_ARRAY(struct drawable) inventory;

/* Appends them. With `buffers_are_ours` the top-level windows have buffers for the sake of
 * --flash, which are left out. */
void inventory_take(inventory *found, const struct owners *owners, bool buffers_are_ours);

uint64_t inventory_bytes(const inventory *found);

#endif
