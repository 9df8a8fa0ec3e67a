/* The conditions that head a section of a shortcut file: "cpu amd-19-1? amd-1a, pmu amd_df". */
#ifndef HPCI_FORMULA_CONDITIONS_H
#define HPCI_FORMULA_CONDITIONS_H

#include "machine/host.h"

enum {
    HPCI_MAX_CONDITIONS_BYTES = 1024
};

int hpci_conditions_check(const char *conditions);

bool hpci_conditions_hold(const char *conditions, struct hpci_host *host);

/* For a machine known only by its id, or this one if that is NULL. A test for any PMU but the
 * core's, or for a SoC, gives `unknown`. */
bool hpci_conditions_hold_for(const char *conditions, struct hpci_host *host, const char *id,
                              bool unknown);

#endif
