/* The parts of a split set. Each function gives a part's index, adding the part if it is new, or
 * HPCI_NO_PART if the set is not split. They return 0 or -ENOMEM. */
#ifndef HPCI_COUNT_PARTS_H
#define HPCI_COUNT_PARTS_H

#include "count/set.h"

int hpci_part_other(hpc_counters *set, size_t *part);

/* `uncore` names the PMU of a machine-wide place, and is otherwise NULL. */
int hpci_part_of_cpu(hpc_counters *set, int cpu, const char *uncore, size_t *part);

int hpci_part_of_task(hpc_counters *set, struct hpci_task task, size_t *part);

/* Takes up a task's present name, which an exec changes. */
void hpci_part_rename(struct hpci_set_part *part);

/* For a task that may have ended: the name that it took, or that of the task that started it. */
void hpci_part_name(struct hpci_set_part *part, const char *name);
void hpci_part_name_after(struct hpci_set_part *part, const struct hpci_set_part *parent);

void hpci_parts_free(hpc_counters *set);

#endif
