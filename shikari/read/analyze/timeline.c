#include "shikari/read/analyze/timeline.h"

#include <string.h>
#include <sys/param.h>

static bool weighs_time(const struct mined *mined)
{
    return strcmp(mined->weight_unit, "ns") == 0;
}

/* A sample stands for the time that leads up to it: its weight, where that is a time, and
 * otherwise the thread's usual interval. */
static struct time_range range_of(const struct mined *mined, uint32_t sample, uint64_t interval)
{
    uint64_t time = mined->recording->samples.items[sample].time;
    uint64_t length = weighs_time(mined) ? mined_weight_of(mined, sample) : interval;

    return (struct time_range){time - MIN(length, time), time};
}

struct time_range timeline_range(const struct mined *mined)
{
    struct time_range whole = {mined->sample_count ? UINT64_MAX - 1 : 0, 0};

    for (uint32_t i = 0; i < mined->sample_count; i++) {
        struct time_range range = range_of(mined, mined->samples[i], 0);

        whole.from = MIN(whole.from, range.from);
        whole.to = MAX(whole.to, range.to);
    }
    whole.to = MAX(whole.to, whole.from + 1);
    return whole;
}

uint64_t timeline_time_at(struct time_range range, uint32_t column, uint32_t count)
{
    uint64_t length = range.to - range.from;

    return range.from + length / count * column + length % count * column / count;
}

/* Where a time falls, in columns from the left edge. */
static double place_of(uint64_t time, struct time_range range, uint32_t count)
{
    uint64_t inside = MIN(MAX(time, range.from), range.to) - range.from;

    return (double)inside / (double)(range.to - range.from) * count;
}

void timeline_fill(const struct mined *mined, const struct lane *lane, struct time_range range,
                   struct timeline_column *columns, uint32_t count)
{
    uint64_t interval = lane_interval(mined, lane);

    for (uint32_t i = 0; i < lane->count; i++) {
        struct time_range covered = range_of(mined, lane->samples[i], interval);
        double from = place_of(covered.from, range, count);
        double to = place_of(covered.to, range, count);
        double weight = (double)mined_weight_of(mined, lane->samples[i]);
        uint32_t last = MIN((uint32_t)to, count - 1);

        for (uint32_t at = MIN((uint32_t)from, last); at <= last; at++) {
            double share = to > from ? (MIN(to, at + 1.0) - MAX(from, at)) / (to - from) : 1;

            if (weight * share > columns[at].weight)
                columns[at] = (struct timeline_column){mined_node_of(mined, lane->samples[i]),
                                                       weight * share};
        }
    }
}
