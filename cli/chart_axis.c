#include "cli/chart_axis.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/number.h"

/* Past these, differences and steps would overflow or vanish. */
static const double LARGEST = 1e100;
static const double SMALLEST = 1e-100;

static double round_step(double wanted)
{
    const double power = pow(10, floor(log10(wanted)));
    const double digit = wanted / power;

    return power * (digit <= 1.000001 ? 1 : digit <= 2.000001 ? 2 : digit <= 5.000001 ? 5 : 10);
}

struct chart_axis chart_axis_fit(double low, double high, int steps)
{
    low = isnan(low) ? 0 : fmin(fmax(low, -LARGEST), LARGEST);
    high = isnan(high) ? low : fmin(fmax(high, low), LARGEST);
    if (high - low <= fmax(fabs(low) * 1e-9, SMALLEST))
        high = low + (fabs(low) > SMALLEST ? fabs(low) / 100 : 1);

    const double step = round_step((high - low) / (steps > 0 ? steps : 1));
    const double first = floor(low / step + 1e-6);
    const double last = fmax(ceil(high / step - 1e-6), first + 1);

    return (struct chart_axis){first * step, last * step, step, (int)(last - first)};
}

double chart_axis_place(const struct chart_axis *axis, double value)
{
    return fmin(fmax((value - axis->low) / (axis->high - axis->low), 0), 1);
}

/* Steps of a thousand: `names[0]` stands for `smallest` of the unit. */
struct scale {
    const char *unit;
    double smallest;
    const char *names[7];
};

static const struct scale scales[] = {
    {"s", 1e-9, {" ns", " us", " ms", " s"}},
    {"ns", 1, {" ns", " us", " ms", " s"}},
    {"ns/s", 1, {" ns/s", " us/s", " ms/s", " s/s"}},
    {"B", 1, {" B", " kB", " MB", " GB", " TB", " PB"}},
    {"bytes", 1, {" B", " kB", " MB", " GB", " TB", " PB"}},
    {"B/s", 1, {" B/s", " kB/s", " MB/s", " GB/s", " TB/s", " PB/s"}},
    {"bytes/s", 1, {" B/s", " kB/s", " MB/s", " GB/s", " TB/s", " PB/s"}},
    {NULL, 1, {"", "k", "M", "G", "T", "P"}},
};

static const struct scale *scale_for(const char *unit)
{
    const struct scale *scale = scales;

    while (scale->unit && !(unit && strcmp(scale->unit, unit) == 0))
        scale++;
    return scale;
}

const char *chart_axis_tick(const struct chart_axis *axis, int tick, const char *unit,
                            char text[CHART_TICK_SIZE])
{
    const struct scale *scale = scale_for(unit);
    const double reach = fmax(fabs(axis->low), fabs(axis->high));
    const double value = axis->low + tick * axis->step;
    double size = scale->smallest;
    size_t prefix = 0;

    /* A plain 2500 reads better than 2.5k. */
    const double limit = scale->unit ? 999.999 : 9999.99;

    for (; scale->names[prefix + 1] && reach >= size * limit; prefix++)
        size *= 1000;

    const bool is_zero = fabs(value) < axis->step * 1e-3;

    hpci_snprintf(text, CHART_TICK_SIZE, "%.10g%s", is_zero ? 0 : value / size,
                  is_zero ? "" : scale->names[prefix]);
    return text;
}
