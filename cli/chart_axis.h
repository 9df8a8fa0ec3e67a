/* An axis with round ticks, for charts in SVG and in the terminal. */
#ifndef CLI_CHART_AXIS_H
#define CLI_CHART_AXIS_H

#include <stddef.h>

enum {
    CHART_TICK_SIZE = 48
};

/* Tick i, from 0 to `steps`, stands at low + i * step; the last one is `high`. */
struct chart_axis {
    double low, high, step;
    int steps;
};

/* The smallest round axis that holds `low` to `high` in about `steps` steps. */
struct chart_axis chart_axis_fit(double low, double high, int steps);

/* Where a value lies on the axis, from 0 to 1. */
double chart_axis_place(const struct chart_axis *axis, double value);

/* A tick's text, such as "1.5 ms", "200 MB" or "25k". Units "s" and "ns" are times, and "bytes"
 * (or "B") and "bytes/s" take SI prefixes. Any other unit is left to the chart's title. */
const char *chart_axis_tick(const struct chart_axis *axis, int tick, const char *unit,
                            char text[CHART_TICK_SIZE]);

#endif
