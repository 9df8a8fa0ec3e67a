#include "monster/output/graph.h"

#include <string.h>

#include "base/escape.h"
#include "base/text.h"
#include "cli/chart_axis.h"

enum {
    MARGIN = 11, /* the y axis and its labels */
    MAX_WIDTH = 240,
    MIN_WIDTH = 10,
    PLAIN_WIDTH = 80,
    HEIGHT = 8,
    MIN_HEIGHT = 2,
    FOOT_LINES = 3,
};

struct canvas {
    struct stream *stream;
    const struct digest *digest;
    size_t width, height;
    double start_ns, end_ns;
};

static const char *glyph(const struct canvas *canvas, const char *unicode, const char *ascii)
{
    return canvas->stream->has_unicode ? unicode : ascii;
}

static void add_fitted(struct hpci_buffer *out, const char *text, size_t width, size_t *used)
{
    struct hpci_buffer safe = {0};

    hpci_escape_terminal(&safe, text);
    *used += hpci_text_fit(out, hpci_buffer_string(&safe), width);
    hpci_buffer_free(&safe);
}

static void write_title(const struct canvas *canvas, size_t column)
{
    struct hpci_buffer title = {0};
    size_t used = 0;

    choice_title(&title, canvas->digest, column, true);
    hpci_buffer_repeat(&canvas->stream->text, " ", MARGIN);
    stream_style(canvas->stream, STYLE_BOLD);
    add_fitted(&canvas->stream->text, hpci_buffer_string(&title), canvas->width, &used);
    stream_style(canvas->stream, STYLE_PLAIN);
    hpci_buffer_char(&canvas->stream->text, '\n');
    hpci_buffer_free(&title);
}

/* A measured zero leaves a thin trace, unlike a stretch that was not measured. */
static const char *block(const struct canvas *canvas, double place, size_t line)
{
    static const char *const unicode[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const ascii[] = {" ", ".", ".", ".", ":", ":", ":", "#", "#"};

    if (isnan(place))
        return " ";

    const long eighths =
        lround(fmin(fmax((place * (double)canvas->height - (double)line) * 8, 0), 8));

    return eighths == 0 && line == 0 ? "_" : glyph(canvas, unicode[eighths], ascii[eighths]);
}

static void write_line(const struct canvas *canvas, const double *places, size_t line,
                       const char *tick)
{
    struct hpci_buffer *out = &canvas->stream->text;
    size_t last = canvas->width;

    while (last > 0 && strcmp(block(canvas, places[last - 1], line), " ") == 0)
        last--;
    hpci_buffer_printf(out, "%*.*s %s", MARGIN - 2, MARGIN - 2, tick,
                       *tick ? glyph(canvas, "┤", "+") : glyph(canvas, "│", "|"));
    stream_style(canvas->stream, STYLE_ACCENT);
    for (size_t x = 0; x < last; x++)
        hpci_buffer_text(out, block(canvas, places[x], line));
    stream_style(canvas->stream, STYLE_PLAIN);
    hpci_buffer_char(out, '\n');
}

static void write_panel(const struct canvas *canvas, size_t column)
{
    const double step_ns = (canvas->end_ns - canvas->start_ns) / (double)canvas->width;
    const char *unit = choice_graph_unit(canvas->digest, column);
    double places[MAX_WIDTH], lowest = 0, highest = 0;
    char tick[CHART_TICK_SIZE];

    for (size_t x = 0; x < canvas->width; x++) {
        const double from_ns = canvas->start_ns + (double)x * step_ns;

        places[x] =
            timeline_slice(canvas->digest->columns[column].timeline, from_ns, from_ns + step_ns)
                .mean;
        lowest = fmin(lowest, places[x]);
        highest = fmax(highest, places[x]);
    }

    const struct chart_axis axis = chart_axis_fit(lowest, highest, 10);

    for (size_t x = 0; x < canvas->width; x++)
        places[x] = isnan(places[x]) ? NAN : chart_axis_place(&axis, places[x]);
    write_title(canvas, column);
    for (size_t line = canvas->height; line-- > 0;) {
        const bool is_edge = line == 0 || line == canvas->height - 1;

        write_line(canvas, places, line,
                   is_edge ? chart_axis_tick(&axis, line ? axis.steps : 0, unit, tick) : "");
    }
}

/* The cell in which a time lies; negative, or past the width, if it is outside. */
static long cell_at(const struct canvas *canvas, double seconds)
{
    const double share = (seconds * 1e9 - canvas->start_ns) / (canvas->end_ns - canvas->start_ns);

    return (long)floor(fmin(fmax(share, -1), 2) * (double)canvas->width + 0.25);
}

static void write_time_axis(const struct canvas *canvas)
{
    const struct chart_axis axis =
        chart_axis_fit(canvas->start_ns / 1e9, canvas->end_ns / 1e9, (int)canvas->width / 10);
    struct hpci_buffer *out = &canvas->stream->text;
    struct hpci_buffer times = {0};
    char text[CHART_TICK_SIZE];
    size_t drawn = 0;

    hpci_buffer_printf(out, "%*s%s", MARGIN - 1, "", glyph(canvas, "└", "+"));
    for (int tick = 0; tick <= axis.steps; tick++) {
        const long x = cell_at(canvas, axis.low + tick * axis.step);

        if (x < (long)drawn || x >= (long)canvas->width)
            continue;
        hpci_buffer_repeat(out, glyph(canvas, "─", "-"), (size_t)x - drawn);
        hpci_buffer_text(out, glyph(canvas, "┬", "+"));
        drawn = (size_t)x + 1;
        chart_axis_tick(&axis, tick, "s", text);
        if ((times.size == 0 || times.size < (size_t)x) &&
            (size_t)x + strlen(text) <= canvas->width)
            hpci_buffer_printf(&times, "%*s%s", (int)((size_t)x - times.size), "", text);
    }
    hpci_buffer_repeat(out, glyph(canvas, "─", "-"), canvas->width - drawn);
    hpci_buffer_printf(out, "\n%*s%s\n", MARGIN, "", hpci_buffer_string(&times));
    hpci_buffer_free(&times);
}

/* Each label stands where its span starts, after "|", or at its mark, after "^". */
static void write_labels(const struct canvas *canvas)
{
    const struct chart_note *labels = canvas->digest->labels.items;
    const size_t count = canvas->digest->labels.count;
    struct hpci_buffer *out = &canvas->stream->text;
    size_t used = 0;

    if (count == 0)
        return;
    hpci_buffer_repeat(out, " ", MARGIN);
    for (size_t i = 0; i < count; i++) {
        const long x = cell_at(canvas, labels[i].from);
        const long next = i + 1 < count ? cell_at(canvas, labels[i + 1].from) : 0;
        const long end = next > x && next < (long)canvas->width ? next : (long)canvas->width;

        if (x < (long)used || x >= (long)canvas->width)
            continue;
        hpci_buffer_repeat(out, " ", (size_t)x - used);
        hpci_buffer_char(out, labels[i].to > labels[i].from ? '|' : '^');
        used = (size_t)x + 1;
        if (end - x > 4)
            add_fitted(out, labels[i].text, (size_t)(end - x - 1), &used);
    }
    hpci_buffer_char(out, '\n');
}

void graph_write(struct stream *stream, const struct digest *digest, const struct choice *choice,
                 size_t max_lines)
{
    const size_t screen = stream->width ? stream->width : PLAIN_WIDTH;
    struct canvas canvas = {.stream = stream, .digest = digest, .height = HEIGHT};
    size_t count = choice->count;

    if (count == 0)
        return;
    canvas.start_ns = (double)digest->columns[choice->columns[0]].timeline->start_ns;
    canvas.end_ns = (double)digest->columns[choice->columns[0]].timeline->end_ns;
    if (canvas.end_ns <= canvas.start_ns)
        return;
    canvas.width = (size_t)fmin(fmax((double)screen - MARGIN - 1, MIN_WIDTH), MAX_WIDTH);
    while (max_lines && count * (canvas.height + 1) + FOOT_LINES > max_lines) {
        if (canvas.height > MIN_HEIGHT)
            canvas.height--;
        else if (--count == 0)
            return;
    }
    for (size_t i = 0; i < count; i++)
        write_panel(&canvas, choice->columns[i]);
    write_time_axis(&canvas);
    write_labels(&canvas);
}
