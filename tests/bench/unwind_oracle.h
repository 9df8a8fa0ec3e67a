/* libdw's own unwinder, fed with the same samples as ours. A zeroed oracle is ready. */
#ifndef HPC_TESTS_UNWIND_ORACLE_H
#define HPC_TESTS_UNWIND_ORACLE_H

#include "base/map.h"
#include "shikari/record/unwind/unwind.h"

struct oracle {
    struct hpci_map processes;
};

void oracle_map(struct oracle *oracle, const struct map_event *event);
void oracle_fork(struct oracle *oracle, uint32_t parent_pid, uint32_t child_pid);
void oracle_exec(struct oracle *oracle, uint32_t pid);
void oracle_free(struct oracle *oracle);

/* Fills `addresses`, leaf first and callers less one, and returns how many. */
size_t oracle_unwind(struct oracle *oracle, const struct unwind_input *input, uint64_t *addresses,
                     size_t capacity);

#endif
