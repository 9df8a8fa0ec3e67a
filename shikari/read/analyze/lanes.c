#include "shikari/read/analyze/lanes.h"

#include "base/array.h"
#include "shikari/store/memory.h"

enum {
    MOST_GAPS = 1001 /* enough for a median */
};

static int by_falling_weight(const void *left, const void *right)
{
    const struct lane *a = left, *b = right;

    if (a->weight != b->weight)
        return HPCI_COMPARE(b->weight, a->weight);
    return HPCI_COMPARE(a->thread, b->thread);
}

void lanes_build(const struct mined *mined, struct lanes *lanes)
{
    const struct sample *samples = mined->recording->samples.items;
    struct lane *items = NEW_ARRAY(struct lane, mined->catalog->threads.count);

    *lanes = (struct lanes){.items = items, .samples = NEW_ARRAY(uint32_t, mined->sample_count)};
    for (uint32_t i = 0; i < mined->sample_count; i++)
        items[samples[mined->samples[i]].thread].count++;
    for (uint32_t id = 0, start = 0; id < mined->catalog->threads.count; id++) {
        items[id].thread = &mined->catalog->threads.items[id];
        items[id].samples = lanes->samples + start;
        start += items[id].count;
        items[id].count = 0;
    }
    for (uint32_t i = 0; i < mined->sample_count; i++) {
        struct lane *lane = &items[samples[mined->samples[i]].thread];

        lane->samples[lane->count++] = mined->samples[i];
        lane->weight += mined_weight_of(mined, mined->samples[i]);
    }
    for (uint32_t id = 0; id < mined->catalog->threads.count; id++) {
        if (items[id].count)
            items[lanes->count++] = items[id];
    }
    hpci_sort(items, lanes->count, sizeof *items, by_falling_weight);
}

void lanes_free(struct lanes *lanes)
{
    free(lanes->items);
    free(lanes->samples);
}

const char *lane_name(const struct mined *mined, const struct lane *lane)
{
    const struct thread *thread = lane->thread;

    return catalog_text(mined->catalog, thread->name ? thread->name : thread->process);
}

static int by_length(const void *left, const void *right)
{
    return HPCI_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

uint64_t lane_interval(const struct mined *mined, const struct lane *lane)
{
    const struct sample *samples = mined->recording->samples.items;
    uint64_t gaps[MOST_GAPS] = {0};
    size_t count = 0;

    for (size_t i = 1; i < lane->count; i += lane->count / MOST_GAPS + 1)
        gaps[count++] = samples[lane->samples[i]].time - samples[lane->samples[i - 1]].time;
    hpci_sort(gaps, count, sizeof *gaps, by_length);
    return gaps[count / 2];
}
