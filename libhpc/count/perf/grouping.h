/* Decides which events share a kernel group. */
#ifndef HPCI_COUNT_PERF_GROUPING_H
#define HPCI_COUNT_PERF_GROUPING_H

#include "count/layout.h"

/* Claims the kernel's events, and makes their group plans. If one of them ends rows, all are one
 * group under it. */
int hpci_layout_group(struct hpci_layout *layout);

/* Makes the first group plan one of at least `members` software events, by adding idle ones. */
int hpci_layout_lead_with_software(struct hpci_layout *layout, size_t members);

/* Adds an idle member to the first group plan, for which the kernel records new threads and names.
 */
int hpci_layout_ask_for_names(struct hpci_layout *layout);

#endif
