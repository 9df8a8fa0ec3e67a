#include "count/perf/samples.h"

#include "count/perf/groups.h"

struct sample {
    struct perf_event_header header;
    uint64_t time;
    uint64_t words[]; /* the group's */
};

/* To hold its samples back, the kernel stops the counter, while its times run on. */
static void note_throttling(hpc_counters *set)
{
    set->uncertain = true;
    hpci_notes_add(
        &set->notes,
        "the kernel throttled the rows and stopped counting meanwhile, so the counts are too low; put more events in a row, or raise kernel.perf_event_max_sample_rate");
}

/* Skips the kernel's other records: the counts themselves show which samples were lost. */
static const struct sample *next_sample(hpc_counters *set, struct hpci_place *place)
{
    size_t size = sizeof(struct sample) + hpci_place_groups(set, place)->size;
    const struct perf_event_header *record;
    while ((record = hpci_ring_peek(&place->perf.ring)) != NULL) {
        if (record->type == PERF_RECORD_SAMPLE && record->size >= size)
            return (const void *)record;
        if (record->type == PERF_RECORD_THROTTLE)
            note_throttling(set);
        hpci_ring_consume(&place->perf.ring, record);
    }
    return NULL;
}

void hpci_samples_fetch(hpc_counters *set, struct hpci_place *place)
{
    (void)set;
    hpci_ring_refresh(&place->perf.ring);
}

bool hpci_samples_peek(hpc_counters *set, struct hpci_place *place, uint64_t *time)
{
    const struct sample *sample = next_sample(set, place);
    if (sample)
        *time = sample->time;
    return sample != NULL;
}

void hpci_samples_take(hpc_counters *set, struct hpci_place *place)
{
    const struct hpci_place_group *group = hpci_place_groups(set, place);
    const struct sample *sample = next_sample(set, place);
    if (!sample)
        return;
    for (size_t i = 0; i < group->size / sizeof *sample->words; i++)
        hpci_raise_word(&set->words.now[group->word + i], sample->words[i]);
    hpci_ring_consume(&place->perf.ring, &sample->header);
}
