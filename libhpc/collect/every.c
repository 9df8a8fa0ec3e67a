#include "collect/every.h"

#include "count/reading.h"
#include "count/site.h"
#include "count/span.h"

struct sample {
    struct perf_event_header header;
    uint64_t time;
    uint64_t words[]; /* the group's */
};

static bool is_sampled(const struct hpci_site *site)
{
    return site->ring.control != NULL;
}

void hpci_every_begin(struct hpci_rows *rows)
{
    hpc_counters *set = rows->set;
    HPCI_EACH(site, &set->sites) {
        (*site)->row_began = set->begin[HPCI_CLOCK_WORD];
        if ((*site)->ended)
            hpci_site_close(set, *site);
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
static const struct sample *next_sample(hpc_counters *set, struct hpci_site *site)
{
    size_t size = sizeof(struct sample) + hpci_site_groups(set, site)->size;
    const struct perf_event_header *record;
    while ((record = hpci_ring_peek(&site->ring)) != NULL) {
        if (record->type == PERF_RECORD_SAMPLE && record->size >= size)
            return (const void *)record;
        if (record->type == PERF_RECORD_THROTTLE)
            note_throttling(set);
        hpci_ring_consume(&site->ring, record);
    }
    return NULL;
}

static struct hpci_site *site_with_oldest(hpc_counters *set, const struct sample **oldest)
{
    struct hpci_site *found = NULL;
    HPCI_EACH(site, &set->sites) {
        const struct sample *sample = is_sampled(*site) ? next_sample(set, *site) : NULL;
        if (sample && (!found || sample->time < (*oldest)->time)) {
            found = *site;
            *oldest = sample;
        }
    }
    return found;
}

/* The site's words of the lap are its row, whose length is its own. */
static int put_row(struct hpci_rows *rows, struct hpci_site *site, uint64_t end, struct hpc_row row)
{
    if (end < site->row_began)
        end = site->row_began;
    rows->set->lap[HPCI_CLOCK_WORD] = end - site->row_began;
    site->row_began = end;
    return hpci_rows_put(rows, site->part, end, row);
}

static int take_sample(struct hpci_rows *rows, struct hpci_site *site, const struct sample *sample,
                       struct hpc_collector_stats *stats)
{
    hpc_counters *set = rows->set;
    const struct hpci_site_group *group = hpci_site_groups(set, site);
    for (size_t i = 0; i < group->size / sizeof *set->now; i++)
        hpci_raise_word(&set->now[group->word + i], sample->words[i]);
    hpci_span_fold(set, site->first_word, site->end_word);
    uint64_t end = sample->time;
    hpci_ring_consume(&site->ring, &sample->header);

    /* To the nearest, because a hardware counter's interrupt comes a little late. */
    uint64_t periods = (set->lap[group->word + HPCI_GROUP_COUNTS] + set->period / 2) / set->period;
    uint64_t missed = periods > 1 ? periods - 1 : 0;
    stats->due += missed + 1;
    stats->missed += missed;
    return put_row(rows, site, end,
                   (struct hpc_row){.missed = missed < UINT32_MAX ? (uint32_t)missed : UINT32_MAX});
}

static int take_samples(struct hpci_rows *rows, struct hpc_collector_stats *stats, bool may_wait)
{
    HPCI_EACH(site, &rows->set->sites)
        if (is_sampled(*site))
            hpci_ring_refresh(&(*site)->ring);
    const struct sample *sample = NULL;
    struct hpci_site *site;
    int status = 0;
    while (status == 0 && !(may_wait && hpci_queue_is_full(&rows->queue)) &&
           (site = site_with_oldest(rows->set, &sample)) != NULL)
        status = take_sample(rows, site, sample, stats);
    return status;
}

/* Whole periods in a thread's last row are those whose samples were lost. */
static int put_last_row(struct hpci_rows *rows, struct hpci_site *site, uint64_t end,
                        struct hpc_collector_stats *stats)
{
    const hpc_counters *set = rows->set;
    uint64_t count = set->lap[hpci_site_groups(set, site)->word + HPCI_GROUP_COUNTS];
    uint64_t missed = site->role == HPCI_THREAD ? count / set->period : 0;
    stats->due += missed;
    stats->missed += missed;
    return put_row(rows, site, end,
                   (struct hpc_row){.missed = missed < UINT32_MAX ? (uint32_t)missed : UINT32_MAX,
                                    .ends_span = 1});
}

static int finish_thread(struct hpci_rows *rows, struct hpci_site *site,
                         struct hpc_collector_stats *stats)
{
    int status = hpci_read_site(rows->set, site);
    hpci_span_fold(rows->set, site->first_word, site->end_word);
    hpci_site_close(rows->set, site);
    return status < 0 ? status : put_last_row(rows, site, hpci_now(), stats);
}

int hpci_every_drain(struct hpci_rows *rows, struct hpc_collector_stats *stats)
{
    int status = take_samples(rows, stats, true);
    HPCI_EACH(site, &rows->set->sites)
        if (status == 0 && (*site)->ended && is_sampled(*site) && !next_sample(rows->set, *site))
            status = finish_thread(rows, *site, stats);
    return status;
}

int hpci_every_stop(struct hpci_rows *rows, struct hpc_collector_stats *stats)
{
    hpc_counters *set = rows->set;
    HPCI_EACH(site, &set->sites)
        if (is_sampled(*site))
            hpci_site_disable(set, *site);
    int status = take_samples(rows, stats, false);
    if (status == 0)
        status = hpc_counters_stop(set);
    HPCI_EACH(each, &set->sites) {
        struct hpci_site *site = *each;
        bool has_rest = site == set->rest && !hpci_rows_is_empty_rest(set, site->part);
        if (status == 0 && (is_sampled(site) || has_rest))
            status = put_last_row(rows, site, set->begin[HPCI_CLOCK_WORD], stats);
    }
    return status;
}
