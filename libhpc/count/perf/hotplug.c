#include "count/perf/hotplug.h"

#include "base/clock.h"
#include "count/perf/reading.h"
#include "count/place.h"
#include "kernel/sysfs.h"

#include <string.h>

#define RETRY_NS (10 * HPCI_MILLISECOND)

/* If a CPU may have been back for longer than this, its counts are no longer called exact. */
#define MAX_GAP_NS (250 * HPCI_MILLISECOND)

static void reopen_if_online(hpc_counters *set, struct hpci_place *place, uint64_t now)
{
    uint64_t last_known = set->words.begin[HPCI_WORD_CLOCK];
    hpci_raise_word(&last_known, place->perf.offline_at);
    hpci_notes_add(&set->notes,
                   "CPU %d went offline, and is counted again from when it is seen to be back",
                   place->cpu);
    place->perf.offline_at = now;
    if (hpci_sysfs_number(1, HPCI_CPU_DIR "/cpu%d/online", place->cpu) != 1)
        return;
    place->perf.stale = hpci_place_reopen(set, place) < 0;
    set->uncertain |= set->running && now - last_known > MAX_GAP_NS;
}

void hpci_hotplug_reopen(hpc_counters *set)
{
    uint64_t now = set->words.now[HPCI_WORD_CLOCK];
    HPCI_EACH(place, &set->places)
        if ((*place)->perf.stale && now - (*place)->perf.offline_at >= RETRY_NS)
            reopen_if_online(set, *place, now);
}

static bool any_stale(const hpc_counters *set)
{
    HPCI_EACH(place, &set->places)
        if ((*place)->perf.stale)
            return true;
    return false;
}

int hpci_hotplug_watch(hpc_counters *set)
{
    char online[1024] = "";
    hpci_sysfs_read(online, sizeof online, HPCI_CPU_DIR "/online");
    uint64_t hash = hpci_hash_bytes(online, strlen(online));
    bool changed = hash != set->perf.online_hash;
    set->perf.online_hash = hash;
    if (!changed && !any_stale(set))
        return 0;
    int status = hpci_groups_read(set);
    if (status == 0)
        hpci_hotplug_reopen(set);
    return status;
}
