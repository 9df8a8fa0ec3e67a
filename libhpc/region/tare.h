/* Measures what the brackets themselves cost. */
#ifndef HPCI_REGION_TARE_H
#define HPCI_REGION_TARE_H

#include "region/track.h"

/* Sets the setup's `costs`. The public begin and end must lead to `track` meanwhile, so
 * that the path measured is the one that programs take. */
int hpci_region_measure_tare(struct hpci_region_setup *setup, const struct hpci_track *track);

#endif
