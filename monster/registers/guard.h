/* Runs a command with changed registers. A second process, the guard, puts them back if monster
 * cannot; monster does if the guard cannot. */
#ifndef MONSTER_REGISTERS_GUARD_H
#define MONSTER_REGISTERS_GUARD_H

#include "monster/registers/change.h"

/* Returns the exit status. */
int guard_run(const struct changes *changes, const char *const *command);

#endif
