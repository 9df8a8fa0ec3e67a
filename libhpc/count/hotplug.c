#include "count/hotplug.h"

#include "base/clock.h"
#include "count/site.h"
#include "kernel/sysfs.h"

#define RETRY_NS (10 * HPCI_MILLISECOND)

static void mend(hpc_counters *set, struct hpci_site *site)
{
    hpci_notes_add(
        &set->notes,
        "CPU %d went offline; it is counted again from the first reading after its return",
        site->cpu);
    if (hpci_sysfs_number(1, HPCI_CPU_DIR "/cpu%d/online", site->cpu) == 1)
        site->stale = hpci_site_reopen(set, site) < 0;
}

void hpci_hotplug_mend(hpc_counters *set)
{
    uint64_t now = set->now[HPCI_CLOCK_WORD];
    if (now - set->mended_at < RETRY_NS)
        return;
    HPCI_EACH(site, &set->sites) {
        if ((*site)->stale) {
            mend(set, *site);
            set->mended_at = now;
        }
    }
}
