/* Line charts and histograms as self-contained SVG. */
#ifndef CLI_CHART_H
#define CLI_CHART_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* A NaN in y breaks the line. */
struct chart_point {
    double x, y;
};

struct chart_series {
    const char *name; /* for the legend; NULL for none */
    const struct chart_point *points;
    size_t count;
    bool filled; /* shade down to zero */
    bool faint;  /* a pale companion in the colour of the series before it */
};

/* A named stretch of the x axis, or a moment where `from` equals `to`. */
struct chart_note {
    double from, to;
    const char *text;
};

/* Strings may be NULL. For the units see chart_axis_tick(). The y axis always includes zero. */
struct chart {
    const char *title;
    const char *x_title, *x_unit;
    const char *y_unit;
    const struct chart_series *series;
    size_t series_count;
    const struct chart_note *notes;
    size_t note_count;
};

/* Writes one <svg> element (see svg_begin) with the charts one above another, under `heading`,
 * which may be NULL. Write errors are left in the stream. */
void chart_write_svg(FILE *out, const char *heading, const struct chart *charts, size_t count);

#endif
