/* One column over time, in bounded memory: a fixed number of cells that widen as the run grows. */
#ifndef MONSTER_DATA_TIMELINE_H
#define MONSTER_DATA_TIMELINE_H

#include <stdint.h>

enum {
    TIMELINE_CELLS = 2048
};

struct timeline_cell {
    double covered_ns; /* by rows; 0 where nothing was measured */
    double area;       /* value times nanoseconds */
    double peak;       /* the highest row that touches it */
};

/* Start from zeroes. */
struct timeline {
    uint64_t start_ns, end_ns;
    uint64_t cell_ns;
    uint64_t rows;
    struct timeline_cell cells[TIMELINE_CELLS];
};

struct timeline_slice {
    double mean, peak; /* NaN where nothing was measured */
};

/* A NaN leaves a gap. */
void timeline_add(struct timeline *timeline, uint64_t from_ns, uint64_t to_ns, double value);

/* The stretch between two times, which count from the run's start. */
struct timeline_slice timeline_slice(const struct timeline *timeline, double from_ns, double to_ns);

#endif
