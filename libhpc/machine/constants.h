/* The numbers about the machine that formulas know by name. */
#ifndef HPCI_MACHINE_CONSTANTS_H
#define HPCI_MACHINE_CONSTANTS_H

#include "machine/host.h"

struct hpci_constant {
    const char *name;
    double (*read)(struct hpci_host *host); /* 0 if the machine does not tell */
};

/* Ends with a NULL name. */
extern const struct hpci_constant hpci_constants[];

#endif
