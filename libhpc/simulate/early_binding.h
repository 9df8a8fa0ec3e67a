/* Binds the loaded objects' calls of libhpc now. Bound lazily, the first hpc_counters_stop() would
 * have the dynamic loader's search for it counted in its span. */
#ifndef HPCI_SIMULATE_EARLY_BINDING_H
#define HPCI_SIMULATE_EARLY_BINDING_H

#include "simulate/interface.h"

/* Only calls that the loader would send into `code` are bound. */
void hpci_bind_early(struct hpci_uncounted_code code);

#endif
