/* Arm's registers, which a program may not read, as far as the kernel tells them. */
#ifndef MONSTER_REGISTERS_ARM_H
#define MONSTER_REGISTERS_ARM_H

#include <hpc/machine.h>

#include "monster/registers/definitions.h"

/* Returns 0, or a negative errno with the cause in hpc_last_error(). */
int arm_read(const struct hpc_machine *machine, const struct register_definition *definition,
             int cpu, uint64_t *value);

#endif
