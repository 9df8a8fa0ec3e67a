/* Measures what the brackets themselves cost. */
#ifndef HPCI_REGION_TARE_H
#define HPCI_REGION_TARE_H

#include "region/track.h"

/* Sets the setup's `costs`. A trial runs, on `track`, the regions "empty", "one" and "two", with
 * so many empty regions inside them. */
int hpci_region_measure_tare(struct hpci_region_setup *setup, const struct hpci_track *track,
                             void (*run_trial)(void));

#endif
