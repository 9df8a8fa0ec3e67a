#include "shikari/read/export/perfetto_counters.h"

#include "base/clock.h"
#include "base/map.h"
#include "cli/exit.h"
#include "shikari/store/memory.h"

#include <string.h>
#include <sys/param.h>

#define SHORTEST_STEP (10 * HPCI_MILLISECOND) /* about ten samples of a thread */

enum {
    MOST_STEPS = 2000
};

void perfetto_add_series(struct perfetto *file, const struct mined *mined,
                         const char *(*origin_suffix)(void *context, uint32_t origin),
                         void *context)
{
    const struct recording *recording = mined->recording;
    struct hpci_map tracks = {0};
    struct hpci_buffer name = {0};

    HPCI_EACH(point, &recording->points) {
        const struct quantity *series = &recording->series.items[point->series];
        const struct time_range *kept = mined->kept_times;

        if (kept &&
            (point->time < kept[point->origin].from || point->time > kept[point->origin].to))
            continue;
        uint64_t *track =
            must(hpci_map_slot(&tracks, (uint64_t)point->origin << 32 | point->series));
        if (!*track) {
            hpci_buffer_truncate(&name, 0);
            hpci_buffer_printf(&name, "%s%s", catalog_text(mined->catalog, series->name),
                               origin_suffix(context, point->origin));
            *track = perfetto_counter(file, 0, hpci_buffer_string(&name),
                                      catalog_text(mined->catalog, series->unit));
        }
        perfetto_value(file, *track, point->time, (double)point->value);
    }
    hpci_buffer_free(&name);
    hpci_map_free(&tracks);
}

/* One weight of one process, summed in steps of equal length from time 0. */
struct rate {
    uint64_t step;
    size_t first, end; /* the steps that have a sum */
    double sums[MOST_STEPS + 1];
};

/* A sample of time stands for that much time before it. */
static void add_sample(struct rate *rate, uint64_t time, uint64_t weight, bool is_time)
{
    uint64_t from = is_time ? time - MIN(weight, time) : time;
    size_t first = from / rate->step, last = (time - (time > from)) / rate->step;

    for (size_t i = first; i <= last; i++) {
        uint64_t begins = MAX(from, i * rate->step);
        uint64_t inside = i == last ? time - begins : (i + 1) * rate->step - begins;

        rate->sums[i] +=
            (double)weight * (time > from ? (double)inside / (double)(time - from) : 1);
    }
    rate->first = rate->end ? MIN(rate->first, first) : first;
    rate->end = MAX(rate->end, last + 1);
}

/* Leaves the rate empty. */
static void write_rate(struct perfetto *file, uint64_t track, struct rate *rate)
{
    for (size_t i = rate->first; i < rate->end; i++)
        if (i == rate->first || rate->sums[i] != rate->sums[i - 1])
            perfetto_value(file, track, i * rate->step,
                           rate->sums[i] * ((double)HPCI_SECOND / (double)rate->step));
    perfetto_value(file, track, rate->end * rate->step, 0);
    memset(rate->sums + rate->first, 0, (rate->end - rate->first) * sizeof *rate->sums);
    rate->first = rate->end = 0;
}

struct placed_sample {
    uint64_t process; /* its track */
    uint32_t index;
};

static void add_rate(struct perfetto *file, const struct mined *mined, struct rate *rate,
                     const struct placed_sample *samples, size_t count, uint32_t weight)
{
    const struct recording *recording = mined->recording;
    const char *unit = recording_weight_unit(recording, weight);
    struct hpci_buffer name = {0};

    for (size_t i = 0; i < count; i++) {
        uint64_t value = recording_weight(recording, samples[i].index, weight);

        if (value)
            add_sample(rate, recording->samples.items[samples[i].index].time, value,
                       strcmp(unit, "ns") == 0);
    }
    if (!rate->end)
        return;
    hpci_buffer_printf(&name, "%s a second", recording_weight_name(recording, weight));
    write_rate(file, perfetto_counter(file, samples->process, hpci_buffer_string(&name), unit),
               rate);
    hpci_buffer_free(&name);
}

static int by_process(const void *left, const void *right)
{
    const struct placed_sample *a = left, *b = right;

    return a->process != b->process ? HPCI_COMPARE(a->process, b->process)
                                    : HPCI_COMPARE(a->index, b->index);
}

void perfetto_add_rates(struct perfetto *file, const struct mined *mined,
                        const uint64_t *process_tracks)
{
    const struct recording *recording = mined->recording;
    size_t count = recording_is_exact(recording) ? 0 : mined->sample_count;
    struct placed_sample *samples = NEW_ARRAY(struct placed_sample, count);
    struct rate *rate = NEW_ARRAY(struct rate, 1);
    uint64_t latest = 0;

    for (size_t i = 0; i < count; i++) {
        const struct sample *sample = &recording->samples.items[mined->samples[i]];

        samples[i] = (struct placed_sample){process_tracks[sample->thread], mined->samples[i]};
        latest = MAX(latest, sample->time);
    }
    rate->step = MAX(SHORTEST_STEP, latest / MOST_STEPS + 1);
    /* Folded stacks and pprof's files have no times, and so no rates. */
    count = latest ? count : 0;
    hpci_sort(samples, count, sizeof *samples, by_process);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && samples[end].process == samples[first].process)
            end++;
        for (uint32_t weight = recording->weight_count > 1; weight < recording->weight_count;
             weight++)
            add_rate(file, mined, rate, samples + first, end - first, weight);
    }
    free(rate);
    free(samples);
}
