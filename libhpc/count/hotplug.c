#include "count/hotplug.h"

#include "base/clock.h"
#include "count/place.h"
#include "count/reading.h"
#include "kernel/sysfs.h"

#include <string.h>

#define RETRY_NS (10 * HPCI_MILLISECOND)

/* If a CPU may have been back for longer than this, its counts are no longer called exact. */
#define MAX_GAP_NS (250 * HPCI_MILLISECOND)

static void mend(hpc_counters *set, struct hpci_place *place, uint64_t now)
{
    uint64_t last_known = set->begin[HPCI_CLOCK_WORD];
    hpci_raise_word(&last_known, place->offline_at);
    hpci_notes_add(&set->notes,
                   "CPU %d went offline, and is counted again from when it is seen to be back",
                   place->cpu);
    place->offline_at = now;
    if (hpci_sysfs_number(1, HPCI_CPU_DIR "/cpu%d/online", place->cpu) != 1)
        return;
    place->stale = hpci_place_reopen(set, place) < 0;
    set->uncertain |= set->running && now - last_known > MAX_GAP_NS;
}

void hpci_hotplug_mend(hpc_counters *set)
{
    uint64_t now = set->now[HPCI_CLOCK_WORD];
    HPCI_EACH(place, &set->places)
        if ((*place)->stale && now - (*place)->offline_at >= RETRY_NS)
            mend(set, *place, now);
}

static bool any_stale(const hpc_counters *set)
{
    HPCI_EACH(place, &set->places)
        if ((*place)->stale)
            return true;
    return false;
}

int hpci_hotplug_watch(hpc_counters *set)
{
    char online[1024] = "";
    hpci_sysfs_read(online, sizeof online, HPCI_CPU_DIR "/online");
    uint64_t hash = hpci_hash_bytes(online, strlen(online));
    bool changed = hash != set->online_hash;
    set->online_hash = hash;
    if (!changed && !any_stale(set))
        return 0;
    int status = hpci_read_target(set);
    if (status == 0)
        hpci_hotplug_mend(set);
    return status;
}
