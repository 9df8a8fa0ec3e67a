/* A level over time as a line chart, with a line for each recording that was merged in. */
#include "shikari/read/export/pictures.h"

#include "base/array.h"
#include "base/buffer.h"
#include "cli/chart.h"
#include "cli/exit.h"
#include "shikari/read/views/amount.h"
#include "shikari/store/memory.h"

#include <sys/param.h>

enum {
    MOST_LINES = 8,
    MOST_MARKS = 24,
    STRETCHES = 1000, /* about one a pixel */
};

struct line {
    HPCI_ARRAY(struct chart_point) points;
    struct hpci_buffer name;
};

/* Points of one moment stay in the file's order. */
static int by_time(const void *left, const void *right)
{
    const struct point *a = *(const struct point *const *)left;
    const struct point *b = *(const struct point *const *)right;

    return a->time != b->time ? HPCI_COMPARE(a->time, b->time) : HPCI_COMPARE(a, b);
}

/* A level holds until the next point, so the line goes in steps. */
static void add_step(struct line *line, const struct point *point)
{
    double seconds = (double)point->time / 1e9;

    if (line->points.count) {
        double level = line->points.items[line->points.count - 1].y;

        or_die(HPCI_PUSH(&line->points, (struct chart_point){seconds, level}));
    }
    or_die(HPCI_PUSH(&line->points, (struct chart_point){seconds, (double)point->value}));
}

/* Of a stretch too short to see, keeps the lowest, the highest and the last point. */
static void add_stretch(struct line *line, const struct point *const *points, size_t count)
{
    size_t lowest = 0, highest = 0;

    for (size_t i = 1; i < count; i++) {
        lowest = points[i]->value < points[lowest]->value ? i : lowest;
        highest = points[i]->value > points[highest]->value ? i : highest;
    }
    for (size_t i = 0; i < count; i++) {
        if (i == lowest || i == highest || i == count - 1)
            add_step(line, points[i]);
    }
}

static void trace_line(const struct recording *recording, uint32_t series, uint32_t origin,
                       struct line *line)
{
    const struct point **points = NEW_ARRAY(const struct point *, recording->points.count);
    size_t count = 0;

    for (uint32_t i = 0; i < recording->points.count; i++) {
        if (recording->points.items[i].series == series &&
            recording->points.items[i].origin == origin)
            points[count++] = &recording->points.items[i];
    }
    hpci_sort(points, count, sizeof *points, by_time);
    uint64_t stretch = count ? (points[count - 1]->time - points[0]->time) / STRETCHES : 0;
    for (size_t from = 0, to = 0; from < count; from = to) {
        while (to < count && points[to]->time - points[from]->time <= stretch)
            to++;
        add_stretch(line, points + from, to - from);
    }
    free(points);
}

static void name_line(const struct recording *recording, uint32_t origin, struct line *line)
{
    uint32_t rank = recording->origins.items[origin].facts[FACT_RANK];

    if (rank == TEXT_EMPTY)
        hpci_buffer_printf(&line->name, "recording %u", origin + 1);
    else
        hpci_buffer_printf(&line->name, "rank %s", catalog_text(&recording->catalog, rank));
}

static void make_title(const struct recording *recording, uint32_t series,
                       struct hpci_buffer *title)
{
    const struct quantity *quantity = &recording->series.items[series];
    uint64_t highest = 0;

    for (uint32_t i = 0; i < recording->points.count; i++) {
        if (recording->points.items[i].series == series)
            highest = MAX(highest, recording->points.items[i].value);
    }
    hpci_buffer_printf(title, "%s, at most %s", catalog_text(&recording->catalog, quantity->name),
                       amount_of(highest, catalog_text(&recording->catalog, quantity->unit)).text);
    if (recording->origins.count > MOST_LINES)
        hpci_buffer_printf(title, " (the first %d of %u recordings are drawn)", MOST_LINES,
                           recording->origins.count);
}

static size_t note_marks(const struct recording *recording, struct chart_note notes[MOST_MARKS])
{
    size_t count = MIN(recording->marks.count, MOST_MARKS);

    for (size_t i = 0; i < count; i++) {
        double seconds = (double)recording->marks.items[i].time / 1e9;

        notes[i] = (struct chart_note){
            seconds, seconds, catalog_text(&recording->catalog, recording->marks.items[i].name)};
    }
    return count;
}

void series_chart_write(const struct recording *recording, uint32_t series, const char *heading,
                        FILE *out)
{
    uint32_t count = MIN(recording->origins.count, MOST_LINES);
    struct line lines[MOST_LINES] = {0};
    struct chart_series drawn[MOST_LINES];
    struct chart_note notes[MOST_MARKS];
    struct hpci_buffer title = {0};

    for (uint32_t i = 0; i < count; i++) {
        trace_line(recording, series, i, &lines[i]);
        name_line(recording, i, &lines[i]);
        drawn[i] = (struct chart_series){.name = count > 1 ? lines[i].name.data : NULL,
                                         .points = lines[i].points.items,
                                         .count = lines[i].points.count,
                                         .filled = count == 1};
    }
    make_title(recording, series, &title);
    struct chart chart = {
        .title = hpci_buffer_string(&title),
        .x_title = "time",
        .x_unit = "s",
        .y_unit = catalog_text(&recording->catalog, recording->series.items[series].unit),
        .series = drawn,
        .series_count = count,
        .notes = notes,
        .note_count = note_marks(recording, notes),
    };
    chart_write_svg(out, heading, &chart, 1);
    for (uint32_t i = 0; i < count; i++) {
        HPCI_ARRAY_FREE(&lines[i].points);
        hpci_buffer_free(&lines[i].name);
    }
    hpci_buffer_free(&title);
}
