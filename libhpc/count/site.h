/* Adds sites to a set, and opens and closes their events. */
#ifndef HPCI_COUNT_SITE_H
#define HPCI_COUNT_SITE_H

#include "count/set.h"

/* Adds a closed site like `model`, whose fields up to `part` are used. NULL when out of memory. */
struct hpci_site *hpci_site_add(hpc_counters *set, const struct hpci_site *model);

/* Opens its events, disabled. A failure is explained, and described in the set's refusal; a thread
 * that has gone gives -ESRCH. The site is then closed. */
int hpci_site_open(hpc_counters *set, struct hpci_site *site);

/* Does nothing for a command that awaits its exec, which enables the events. */
void hpci_site_enable(const hpc_counters *set, const struct hpci_site *site);
void hpci_site_disable(const hpc_counters *set, const struct hpci_site *site);

/* Its words stay as they are. */
void hpci_site_close(hpc_counters *set, struct hpci_site *site);

/* Closes, opens and enables it. The lap keeps what had been read of the old events. */
int hpci_site_reopen(hpc_counters *set, struct hpci_site *site);

/* Closes and frees all sites. */
void hpci_sites_free(hpc_counters *set);

#endif
