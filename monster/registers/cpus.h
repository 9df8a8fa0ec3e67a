/* Lists of CPUs, as the kernel writes them: "0-3,8". */
#ifndef MONSTER_REGISTERS_CPUS_H
#define MONSTER_REGISTERS_CPUS_H

#include "base/buffer.h"
#include "cli/ids.h"

enum {
    CPUS_MAX = 8192 /* as many as Linux supports */
};

/* Whether a well-formed list has the CPU. */
bool cpus_include(const char *list, int cpu);

/* The online CPUs, or those that -C names unless `list` is NULL, in ascending order. */
int cpus_choose(const char *list, cli_id_list *cpus);

void cpus_format(struct hpci_buffer *out, const cli_id_list *cpus);

#endif
