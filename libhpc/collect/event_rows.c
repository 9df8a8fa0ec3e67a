#include "collect/event_rows.h"

#include "count/place.h"
#include "count/reading.h"
#include "count/span.h"

struct sample {
    struct perf_event_header header;
    uint64_t time;
    uint64_t words[]; /* the group's */
};

static bool is_sampled(const struct hpci_place *place)
{
    return place->ring.control != NULL;
}

void hpci_event_rows_begin(struct hpci_rows *rows)
{
    hpc_counters *set = rows->set;
    HPCI_EACH(place, &set->places) {
        (*place)->row_began = set->begin[HPCI_CLOCK_WORD];
        if ((*place)->ended)
            hpci_place_close(set, *place);
    }
}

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
    while ((record = hpci_ring_peek(&place->ring)) != NULL) {
        if (record->type == PERF_RECORD_SAMPLE && record->size >= size)
            return (const void *)record;
        if (record->type == PERF_RECORD_THROTTLE)
            note_throttling(set);
        hpci_ring_consume(&place->ring, record);
    }
    return NULL;
}

static struct hpci_place *place_with_oldest(hpc_counters *set, const struct sample **oldest)
{
    struct hpci_place *found = NULL;
    HPCI_EACH(place, &set->places) {
        const struct sample *sample = is_sampled(*place) ? next_sample(set, *place) : NULL;
        if (sample && (!found || sample->time < (*oldest)->time)) {
            found = *place;
            *oldest = sample;
        }
    }
    return found;
}

/* The place's words of the lap are its row, whose length is its own. */
static int put_row(struct hpci_rows *rows, struct hpci_place *place, uint64_t end,
                   struct hpc_row row)
{
    if (end < place->row_began)
        end = place->row_began;
    rows->set->lap[HPCI_CLOCK_WORD] = end - place->row_began;
    place->row_began = end;
    return hpci_rows_put(rows, place->part, end, row);
}

static int take_sample(struct hpci_rows *rows, struct hpci_place *place,
                       const struct sample *sample, struct hpc_collector_stats *stats)
{
    hpc_counters *set = rows->set;
    const struct hpci_place_group *group = hpci_place_groups(set, place);
    for (size_t i = 0; i < group->size / sizeof *set->now; i++)
        hpci_raise_word(&set->now[group->word + i], sample->words[i]);
    hpci_span_fold(set, place->first_word, place->end_word);
    uint64_t end = sample->time;
    hpci_ring_consume(&place->ring, &sample->header);

    /* To the nearest, because a hardware counter's interrupt comes a little late. */
    uint64_t periods = (set->lap[group->word + HPCI_GROUP_COUNTS] + set->period / 2) / set->period;
    uint64_t missed = periods > 1 ? periods - 1 : 0;
    stats->due += missed + 1;
    stats->missed += missed;
    return put_row(rows, place, end,
                   (struct hpc_row){.missed = missed < UINT32_MAX ? (uint32_t)missed : UINT32_MAX});
}

static int take_samples(struct hpci_rows *rows, struct hpc_collector_stats *stats, bool may_wait)
{
    HPCI_EACH(place, &rows->set->places)
        if (is_sampled(*place))
            hpci_ring_refresh(&(*place)->ring);
    const struct sample *sample = NULL;
    struct hpci_place *place;
    int status = 0;
    while (status == 0 && !(may_wait && hpci_queue_is_full(&rows->queue)) &&
           (place = place_with_oldest(rows->set, &sample)) != NULL)
        status = take_sample(rows, place, sample, stats);
    return status;
}

/* Whole periods in a thread's last row are those whose samples were lost. */
static int put_last_row(struct hpci_rows *rows, struct hpci_place *place, uint64_t end,
                        struct hpc_collector_stats *stats)
{
    const hpc_counters *set = rows->set;
    uint64_t count = set->lap[hpci_place_groups(set, place)->word + HPCI_GROUP_COUNTS];
    uint64_t missed = place->role == HPCI_THREAD ? count / set->period : 0;
    stats->due += missed;
    stats->missed += missed;
    return put_row(rows, place, end,
                   (struct hpc_row){.missed = missed < UINT32_MAX ? (uint32_t)missed : UINT32_MAX,
                                    .ends_span = 1});
}

static int finish_thread(struct hpci_rows *rows, struct hpci_place *place,
                         struct hpc_collector_stats *stats)
{
    int status = hpci_read_place(rows->set, place);
    hpci_span_fold(rows->set, place->first_word, place->end_word);
    hpci_place_close(rows->set, place);
    return status < 0 ? status : put_last_row(rows, place, hpci_now(), stats);
}

int hpci_event_rows_drain(struct hpci_rows *rows, struct hpc_collector_stats *stats)
{
    int status = take_samples(rows, stats, true);
    HPCI_EACH(place, &rows->set->places)
        if (status == 0 && (*place)->ended && is_sampled(*place) && !next_sample(rows->set, *place))
            status = finish_thread(rows, *place, stats);
    return status;
}

int hpci_event_rows_stop(struct hpci_rows *rows, struct hpc_collector_stats *stats)
{
    hpc_counters *set = rows->set;
    HPCI_EACH(place, &set->places)
        if (is_sampled(*place))
            hpci_place_disable(set, *place);
    int status = take_samples(rows, stats, false);
    if (status == 0)
        status = hpc_counters_stop(set);
    HPCI_EACH(each, &set->places) {
        struct hpci_place *place = *each;
        bool has_rest = place == set->rest && !hpci_rows_is_empty_rest(set, place->part);
        if (status == 0 && (is_sampled(place) || has_rest))
            status = put_last_row(rows, place, set->begin[HPCI_CLOCK_WORD], stats);
    }
    return status;
}
