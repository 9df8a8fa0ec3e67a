/* The largest set that can be asked for. */
#ifndef HPCI_FORMULA_LIMITS_H
#define HPCI_FORMULA_LIMITS_H

enum {
    HPCI_MAX_COLUMNS = 1024,
    HPCI_MAX_EVENTS = 4096
};

#endif
