#include "cli/chart.h"

#include <math.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/text.h"
#include "cli/chart_axis.h"
#include "cli/svg.h"

/* In pixels. A panel is a title, a line of notes, the plot and the x axis. */
enum {
    WIDTH = 880,
    LEFT = 84,
    PLOT_WIDTH = 760,
    HEADING_HEIGHT = 34,
    ABOVE_PLOT = 44,
    PLOT_HEIGHT = 140,
    PANEL_HEIGHT = ABOVE_PLOT + PLOT_HEIGHT + 40,
    LETTER_WIDTH = 7,
};

static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"};

struct plot {
    FILE *out;
    const struct chart *chart;
    struct chart_axis x, y;
    struct chart_axis reach; /* the part of the x axis that is drawn: as far as the points go */
    double top;
};

static double x_at(const struct plot *plot, double value)
{
    return LEFT + PLOT_WIDTH * chart_axis_place(&plot->reach, value);
}

static double y_at(const struct plot *plot, double value)
{
    return plot->top + PLOT_HEIGHT * (1 - chart_axis_place(&plot->y, value));
}

static void fit_axes(struct plot *plot)
{
    double first = NAN, last = NAN, lowest = 0, highest = 0;

    for (size_t i = 0; i < plot->chart->series_count; i++) {
        const struct chart_series *series = &plot->chart->series[i];

        for (size_t j = 0; j < series->count; j++) {
            first = fmin(first, series->points[j].x);
            last = fmax(last, series->points[j].x);
            lowest = fmin(lowest, series->points[j].y);
            highest = fmax(highest, series->points[j].y);
        }
    }
    plot->x = chart_axis_fit(first, last, 12);
    plot->reach = plot->x;
    if (last < plot->x.high && last > plot->x.low + plot->x.step)
        plot->reach.high = last;
    plot->y = chart_axis_fit(lowest, highest, 5);
}

/* Writes text cut to a width in pixels. */
static void fitted_label(FILE *out, double x, double y, const char *attributes, const char *text,
                         double width)
{
    struct hpci_buffer safe = {0}, cut = {0};

    hpci_escape_terminal(&safe, text);
    hpci_text_fit(&cut, hpci_buffer_string(&safe), (size_t)(width / LETTER_WIDTH));
    svg_label(out, x, y, attributes, hpci_buffer_string(&cut));
    hpci_buffer_free(&safe);
    hpci_buffer_free(&cut);
}

static void draw_axes(const struct plot *plot)
{
    const double bottom = plot->top + PLOT_HEIGHT;
    char text[CHART_TICK_SIZE];

    for (int tick = 0; tick <= plot->y.steps; tick++) {
        const double y = y_at(plot, plot->y.low + tick * plot->y.step);

        svg_printf(plot->out, "<path d=\"M%d %.1fh%d\" stroke=\"#ddd\"/>\n", LEFT, y, PLOT_WIDTH);
        svg_label(plot->out, LEFT - 8, y + 4, "text-anchor=\"end\"",
                  chart_axis_tick(&plot->y, tick, plot->chart->y_unit, text));
    }
    for (int tick = 0; tick <= plot->x.steps; tick++) {
        const double value = plot->x.low + tick * plot->x.step, x = x_at(plot, value);

        if (value > plot->reach.high + plot->x.step / 100)
            break;
        svg_printf(plot->out, "<path d=\"M%.1f %.1fv4\" stroke=\"#333\"/>\n", x, bottom);
        svg_label(plot->out, x, bottom + 17, "text-anchor=\"middle\"",
                  chart_axis_tick(&plot->x, tick, plot->chart->x_unit, text));
    }
    svg_printf(plot->out, "<path d=\"M%d %.1fv%dh%d\" fill=\"none\" stroke=\"#333\"/>\n", LEFT,
               plot->top, PLOT_HEIGHT, PLOT_WIDTH);
    if (plot->chart->x_title)
        fitted_label(plot->out, LEFT + PLOT_WIDTH / 2.0, bottom + 33,
                     "text-anchor=\"middle\" fill=\"#666\"", plot->chart->x_title, PLOT_WIDTH);
}

/* The room for a note's text: up to the next note of its kind. */
static double room_for(const struct plot *plot, const struct chart_note *note)
{
    const struct chart_note *end = plot->chart->notes + plot->chart->note_count;

    for (const struct chart_note *next = note + 1; next < end; next++)
        if ((next->to > next->from) == (note->to > note->from) && next->from >= note->from)
            return x_at(plot, next->from) - x_at(plot, note->from) - 4;
    return WIDTH - x_at(plot, note->from) - 4;
}

/* A span's text stands above the plot and a moment's inside it. Hovering shows either in full. */
static void draw_note(const struct plot *plot, const struct chart_note *note, bool darker)
{
    const double x = x_at(plot, note->from), room = room_for(plot, note);
    const bool is_span = note->to > note->from;
    const char *text = note->text ? note->text : "";

    fputs("<g><title>", plot->out);
    svg_write_text(plot->out, text);
    fputs("</title>", plot->out);
    if (is_span)
        svg_printf(plot->out,
                   "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>", x,
                   plot->top - 17, fmax(x_at(plot, note->to) - x, 0.5), PLOT_HEIGHT + 17,
                   darker ? "#e9edf2" : "#f7f4ea");
    else
        svg_printf(plot->out, "<path d=\"M%.1f %.1fv%d\" stroke=\"#555\" stroke-dasharray=\"3\"/>",
                   x, plot->top, PLOT_HEIGHT);
    if (room >= 4 * LETTER_WIDTH)
        fitted_label(plot->out, x + 4, plot->top + (is_span ? -5 : 13), "", text, room);
    fputs("</g>\n", plot->out);
}

static void draw_notes(const struct plot *plot, bool spans)
{
    size_t drawn = 0;

    for (size_t i = 0; i < plot->chart->note_count; i++) {
        const struct chart_note *note = &plot->chart->notes[i];

        if ((note->to > note->from) == spans)
            draw_note(plot, note, drawn++ % 2);
    }
}

/* With `closed`, each unbroken stretch begins and ends at zero. */
static void trace(const struct plot *plot, const struct chart_series *series, bool closed)
{
    const double zero = y_at(plot, 0);
    bool drawing = false;

    for (size_t i = 0; i <= series->count; i++) {
        if (i == series->count || isnan(series->points[i].y)) {
            if (drawing && closed)
                svg_printf(plot->out, "V%.1fZ", zero);
            drawing = false;
            continue;
        }
        const double x = x_at(plot, series->points[i].x);

        if (!drawing && closed)
            svg_printf(plot->out, "M%.1f %.1f", x, zero);
        svg_printf(plot->out, "%c%.1f %.1f", drawing || closed ? 'L' : 'M', x,
                   y_at(plot, series->points[i].y));
        drawing = true;
    }
}

static void draw_series(const struct plot *plot, const struct chart_series *series,
                        const char *colour)
{
    if (series->filled) {
        fprintf(plot->out, "<path fill=\"%s\" fill-opacity=\".25\" d=\"", colour);
        trace(plot, series, true);
        fputs("\"/>\n", plot->out);
    }
    fprintf(plot->out, "<path fill=\"none\" stroke=\"%s\" stroke-linejoin=\"round\" %s d=\"",
            colour, series->faint ? "stroke-opacity=\".35\"" : "stroke-width=\"1.5\"");
    trace(plot, series, false);
    fputs("\"/>\n", plot->out);
}

/* Draws a legend entry that ends at `right`, and returns where the next one ends. */
static double draw_legend(const struct plot *plot, const struct chart_series *series,
                          const char *colour, double right)
{
    const double width = fmin((double)hpci_text_width(series->name), 24) * LETTER_WIDTH;
    const double y = plot->top - 24;

    fitted_label(plot->out, right - width, y, "", series->name, width);
    svg_printf(plot->out, "<path d=\"M%.1f %.1fh14\" stroke=\"%s\" stroke-width=\"3\"%s/>\n",
               right - width - 18, y - 4, colour, series->faint ? " stroke-opacity=\".35\"" : "");
    return right - width - 30;
}

/* Colours run on from one chart to the next, through *colours_used. */
static void draw_chart(struct plot *plot, size_t *colours_used)
{
    const char *colour = colours[0];
    double legend = LEFT + PLOT_WIDTH;

    fit_axes(plot);
    draw_notes(plot, true);
    draw_axes(plot);
    for (size_t i = 0; i < plot->chart->series_count; i++) {
        const struct chart_series *series = &plot->chart->series[i];

        if (!series->faint)
            colour = colours[(*colours_used)++ % HPCI_COUNT_OF(colours)];
        draw_series(plot, series, colour);
        if (series->name && legend > WIDTH / 2.0)
            legend = draw_legend(plot, series, colour, legend);
    }
    draw_notes(plot, false);
    if (plot->chart->title)
        fitted_label(plot->out, LEFT, plot->top - 24, "font-weight=\"bold\"", plot->chart->title,
                     legend - LEFT);
}

void chart_write_svg(FILE *out, const char *heading, const struct chart *charts, size_t count)
{
    const int top = heading ? HEADING_HEIGHT : 0;
    size_t colours_used = 0;

    svg_begin(out, WIDTH, top + (int)count * PANEL_HEIGHT + 6);
    if (heading)
        fitted_label(out, LEFT, 26, "font-size=\"16\"", heading, PLOT_WIDTH * 0.75);
    for (size_t i = 0; i < count; i++) {
        struct plot plot = {
            .out = out, .chart = &charts[i], .top = top + (double)i * PANEL_HEIGHT + ABOVE_PLOT};

        draw_chart(&plot, &colours_used);
    }
    svg_end(out);
}
