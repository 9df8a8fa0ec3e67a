/* Measures what the brackets themselves cost. */
#ifndef HPCI_REGION_TARE_H
#define HPCI_REGION_TARE_H

#include "region/thread.h"

/* Sets the setup's `costs`. A trial runs, as `thread`, the regions "empty", "one" and "two", with
 * so many empty regions inside them. */
int hpci_region_measure_tare(struct hpci_region_setup *setup,
                             const struct hpci_region_thread *thread, void (*run_trial)(void));

#endif
