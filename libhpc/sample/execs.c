#include "sample/execs.h"

#include <stdbool.h>
#include <stdio.h>

/* Without the memory, the exit passes for a real one. */
static void remember(struct hpci_execs *execs, const struct hpc_record *record)
{
    struct hpci_exec exec = {.tid = record->tid};

    snprintf(exec.name, sizeof exec.name, "%s", record->name);
    HPCI_PUSH(&execs->unmapped, exec);
}

static bool forget(struct hpci_execs *execs, int tid)
{
    HPCI_EACH(exec, &execs->unmapped) {
        if (exec->tid == tid) {
            execs->last = *exec;
            *exec = execs->unmapped.items[--execs->unmapped.count];
            return true;
        }
    }
    return false;
}

const char *hpci_execs_follow(struct hpci_execs *execs, const struct hpc_record *record)
{
    if (record->kind == HPC_RECORD_EXEC)
        remember(execs, record);
    else if (record->kind == HPC_RECORD_MAPPING)
        forget(execs, record->tid);
    else if (record->kind == HPC_RECORD_LOST) /* the mappings may be among those lost */
        execs->unmapped.count = 0;
    else if (record->kind == HPC_RECORD_EXIT && forget(execs, record->tid))
        return execs->last.name;
    return NULL;
}

void hpci_execs_free(struct hpci_execs *execs)
{
    HPCI_ARRAY_FREE(&execs->unmapped);
}
