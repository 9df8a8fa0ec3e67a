#include "monster/data/timeline.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

static void cell_add(struct timeline_cell *cell, const struct timeline_cell *more)
{
    if (more->covered_ns <= 0)
        return;
    cell->peak = cell->covered_ns > 0 ? fmax(cell->peak, more->peak) : more->peak;
    cell->covered_ns += more->covered_ns;
    cell->area += more->area;
}

static void widen(struct timeline *timeline)
{
    struct timeline_cell *cells = timeline->cells;

    for (size_t i = 0; i < TIMELINE_CELLS / 2; i++) {
        struct timeline_cell pair = cells[2 * i];

        cell_add(&pair, &cells[2 * i + 1]);
        cells[i] = pair;
    }
    memset(cells + TIMELINE_CELLS / 2, 0, sizeof timeline->cells / 2);
    timeline->cell_ns *= 2;
}

/* Spreads a value over the cells between two offsets from the start. */
static void spread(struct timeline *timeline, uint64_t from_ns, uint64_t to_ns, double value)
{
    while (from_ns < to_ns) {
        const uint64_t cell = from_ns / timeline->cell_ns;
        const uint64_t edge_ns = (cell + 1) * timeline->cell_ns;
        const uint64_t part_ns = (edge_ns < to_ns ? edge_ns : to_ns) - from_ns;

        cell_add(&timeline->cells[cell],
                 &(struct timeline_cell){(double)part_ns, (double)part_ns * value, value});
        from_ns += part_ns;
    }
}

void timeline_add(struct timeline *timeline, uint64_t from_ns, uint64_t to_ns, double value)
{
    if (timeline->rows++ == 0) {
        timeline->start_ns = timeline->end_ns = from_ns;
        timeline->cell_ns = 64;
    }
    if (from_ns < timeline->start_ns)
        from_ns = timeline->start_ns;
    if (to_ns <= from_ns)
        return;
    if (to_ns > timeline->end_ns)
        timeline->end_ns = to_ns;
    while ((to_ns - timeline->start_ns) / timeline->cell_ns >= TIMELINE_CELLS)
        widen(timeline);
    if (isfinite(value))
        spread(timeline, from_ns - timeline->start_ns, to_ns - timeline->start_ns, value);
}

struct timeline_slice timeline_slice(const struct timeline *timeline, double from_ns, double to_ns)
{
    struct timeline_cell sum = {0};

    if (timeline->rows == 0 || to_ns <= (double)timeline->start_ns)
        return (struct timeline_slice){NAN, NAN};

    const double first = fmax(from_ns - (double)timeline->start_ns, 0) / (double)timeline->cell_ns;
    const double last = (to_ns - (double)timeline->start_ns) / (double)timeline->cell_ns;

    for (size_t i = (size_t)fmin(first, TIMELINE_CELLS); i < TIMELINE_CELLS && (double)i < last;
         i++) {
        const struct timeline_cell *cell = &timeline->cells[i];
        const double share = fmin(last, (double)i + 1) - fmax(first, (double)i);

        cell_add(&sum,
                 &(struct timeline_cell){cell->covered_ns * share, cell->area * share, cell->peak});
    }
    if (sum.covered_ns <= 0)
        return (struct timeline_slice){NAN, NAN};
    return (struct timeline_slice){sum.area / sum.covered_ns, sum.peak};
}
