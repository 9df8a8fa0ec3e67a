/* Tells a thread's end from the exec of a program that may not be observed, such as a set-uid one.
 * There the kernel removes the task's events and records an exit, before the program maps anything.
 */
#ifndef HPCI_SAMPLE_EXECS_H
#define HPCI_SAMPLE_EXECS_H

#include "base/array.h"

#include <hpc/sampler.h>

struct hpci_exec {
    int tid;
    char name[16];
};

/* All zero is empty. */
struct hpci_execs {
    HPCI_ARRAY(struct hpci_exec) unmapped; /* the programs that have mapped nothing yet */
    struct hpci_exec last;                 /* that left the array */
};

/* Takes each of the sideband's records in turn. For an EXIT that is no end it returns the program's
 * name, valid until the next call, and otherwise NULL. */
const char *hpci_execs_follow(struct hpci_execs *execs, const struct hpc_record *record);

void hpci_execs_free(struct hpci_execs *execs);

#endif
