#include "monster/output/picture.h"

#include "cli/chart.h"
#include "cli/exit.h"

enum {
    SLICES = 760, /* a pixel each */
    BINS = 60,
};

typedef HPCI_ARRAY(struct chart_point) point_array;

/* What one chart points at. */
struct panel {
    struct hpci_buffer title;
    point_array lines[2];
    struct chart_series series[2];
};

static bool is_level_with(double a, double b)
{
    return (isnan(a) && isnan(b)) || fabs(a - b) <= 1e-9 * fabs(a);
}

static void add_step(point_array *line, double from, double to, double y)
{
    if (line->count > 0 && is_level_with(line->items[line->count - 1].y, y)) {
        line->items[line->count - 1].x = to;
        return;
    }
    or_die(HPCI_PUSH(line, (struct chart_point){from, y}));
    or_die(HPCI_PUSH(line, (struct chart_point){to, y}));
}

static void trace_timeline(struct panel *panel, const struct timeline *timeline)
{
    const double step_ns = (double)(timeline->end_ns - timeline->start_ns) / SLICES;

    for (int i = 0; i < SLICES && step_ns > 0; i++) {
        const double from_ns = (double)timeline->start_ns + i * step_ns, to_ns = from_ns + step_ns;
        const struct timeline_slice slice = timeline_slice(timeline, from_ns, to_ns);

        add_step(&panel->lines[0], from_ns / 1e9, to_ns / 1e9, slice.mean);
        add_step(&panel->lines[1], from_ns / 1e9, to_ns / 1e9, slice.peak);
    }
}

static struct chart make_graph(struct panel *panel, const struct digest *digest, size_t column)
{
    const struct timeline *timeline = digest->columns[column].timeline;
    /* Where a pixel holds several rows, their mean alone would hide a spike. */
    const bool is_dense = timeline->rows > SLICES;

    trace_timeline(panel, timeline);
    choice_title(&panel->title, digest, column, true);
    panel->series[0] = (struct chart_series){is_dense ? "mean" : NULL, panel->lines[0].items,
                                             panel->lines[0].count, true, false};
    panel->series[1] = (struct chart_series){"highest row", panel->lines[1].items,
                                             panel->lines[1].count, false, true};
    return (struct chart){.title = hpci_buffer_string(&panel->title),
                          .x_title = "time",
                          .x_unit = "s",
                          .y_unit = choice_graph_unit(digest, column),
                          .series = panel->series,
                          .series_count = is_dense ? 2 : 1,
                          .notes = digest->labels.items,
                          .note_count = digest->labels.count};
}

static struct chart make_histogram(struct panel *panel, struct digest *digest, size_t index)
{
    const struct column *column = &digest->run->columns.items[index];
    point_array *line = &panel->lines[0];
    struct histogram histogram;

    distribution_histogram(&digest->columns[index].values, BINS, &histogram);
    for (size_t bin = 0; bin < histogram.count; bin++) {
        const double from = histogram.low + (double)bin * histogram.width;

        or_die(HPCI_PUSH(line, (struct chart_point){from, 0}));
        add_step(line, from, from + histogram.width, (double)histogram.bins[bin]);
        or_die(HPCI_PUSH(line, (struct chart_point){from + histogram.width, 0}));
    }
    choice_title(&panel->title, digest, index, false);
    panel->series[0] = (struct chart_series){NULL, line->items, line->count, true, false};
    return (struct chart){.title = "rows in each range",
                          .x_title = hpci_buffer_string(&panel->title),
                          .x_unit = column->unit,
                          .series = panel->series,
                          .series_count = 1};
}

static void render(struct hpci_buffer *out, const struct digest *digest, const struct chart *charts,
                   size_t count)
{
    struct hpci_buffer heading = {0};
    char *text = NULL;
    size_t size = 0;
    FILE *memory = must(open_memstream(&text, &size));

    if (digest->labels_overflowed)
        hpci_buffer_printf(&heading, "(first %d labels) ", DIGEST_MAX_LABELS);
    hpci_buffer_text(&heading, digest->run->target);
    chart_write_svg(memory, hpci_buffer_string(&heading), charts, count);
    if (ferror(memory) || fclose(memory) != 0)
        die_out_of_memory();
    hpci_buffer_add(out, text, size);
    hpci_buffer_free(&heading);
    free(text);
}

void picture_write(struct hpci_buffer *out, struct digest *digest, const struct choice *graphs,
                   const struct choice *histograms)
{
    const size_t count = graphs->count + histograms->count;
    struct panel *panels = must(calloc(count + 1, sizeof *panels));
    struct chart charts[2 * CHOICE_MAX];

    for (size_t i = 0; i < count; i++)
        charts[i] = i < graphs->count ? make_graph(&panels[i], digest, graphs->columns[i])
                                      : make_histogram(&panels[i], digest,
                                                       histograms->columns[i - graphs->count]);
    render(out, digest, charts, count);
    for (size_t i = 0; i < count; i++) {
        hpci_buffer_free(&panels[i].title);
        HPCI_ARRAY_FREE(&panels[i].lines[0]);
        HPCI_ARRAY_FREE(&panels[i].lines[1]);
    }
    free(panels);
}
