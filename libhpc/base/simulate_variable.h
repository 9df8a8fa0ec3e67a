/* HPC_SIMULATE, as both the library and shikari read it. */
#ifndef HPC_BASE_SIMULATE_VARIABLE_H
#define HPC_BASE_SIMULATE_VARIABLE_H

#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>

enum hpci_simulate_setting {
    HPCI_SIMULATE_UNSET,
    HPCI_SIMULATE_NEVER,
    HPCI_SIMULATE_ALWAYS,
    HPCI_SIMULATE_AUTO,
};

/* Returns the setting, or a negative errno for a value that is none. */
static inline int hpci_simulate_variable(void)
{
    const char *const value = secure_getenv("HPC_SIMULATE");

    if (!value || !*value)
        return HPCI_SIMULATE_UNSET;
    if (hpci_same_name(value, "auto"))
        return HPCI_SIMULATE_AUTO;
    if (hpci_same_name(value, "0") || hpci_same_name(value, "1"))
        return *value == '1' ? HPCI_SIMULATE_ALWAYS : HPCI_SIMULATE_NEVER;
    return hpci_fail(EINVAL, "HPC_SIMULATE is '%.60s'; set it to 1, auto or 0", value);
}

#endif
