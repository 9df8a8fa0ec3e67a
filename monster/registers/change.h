/* Changing switches in MSRs, and putting them back. Failures are negative errnos, with the cause in
 * hpc_last_error(). */
#ifndef MONSTER_REGISTERS_CHANGE_H
#define MONSTER_REGISTERS_CHANGE_H

#include "monster/registers/readings.h"

/* The bits of one MSR that have to change. */
struct change {
    const struct reading *old;
    uint64_t mask;
};

/* Start from all zeroes, with `lock` at -1. */
struct changes {
    struct readings readings;
    HPCI_ARRAY(struct change) all;
    int lock;
};

/* Takes the lock that admits one writer, and reads every old value. It writes nothing. `settings`
 * is NAME=VALUE,... */
int changes_plan(struct changes *changes, const char *settings, const cli_id_list *cpus);

/* Stops at the first failure; restore in either case. */
int changes_apply(const struct changes *changes);

/* Puts back what differs from the old values, so it may be called at any time and again. It goes
 * on past a failure, which it reports on stderr. Returns whether all is as it was. */
bool changes_restore(const struct changes *changes);

void changes_free(struct changes *changes);

#endif
