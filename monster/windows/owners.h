/* Which of the X server's clients are the target or its descendants. */
#ifndef MONSTER_WINDOWS_OWNERS_H
#define MONSTER_WINDOWS_OWNERS_H

#include <hpc/target.h>

#include "base/map.h"
#include "monster/windows/server.h"

/* Set the first two, and zero the rest. */
struct owners {
    const struct server *server;
    const hpc_target *target;
    client_list clients;     /* the target's, at the last update */
    struct hpci_map belongs; /* by base and process ID, so that each is looked up in /proc once */
};

/* Returns whether one of the target's clients has gone since the last update. */
bool owners_update(struct owners *owners);

/* The process that made a window or pixmap, or 0 if it is not the target's. */
int owners_pid_of(const struct owners *owners, uint32_t id);

void owners_free(struct owners *owners);

#endif
