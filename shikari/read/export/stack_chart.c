/* The stack chart: each thread's stack, with time across and calls down. */
#include "shikari/read/export/pictures.h"

#include "base/buffer.h"
#include "cli/chart_axis.h"
#include "cli/svg.h"
#include "shikari/read/export/tracks.h"
#include "shikari/read/views/amount.h"
#include "shikari/read/views/output.h"

#include <sys/param.h>

enum {
    MOST_MARKS = 24,
    TALL_ROWS_HEIGHT = 600, /* of one track together, at most */
    LOWEST_TALL_ROW = 15,
    TITLE_HEIGHT = 26,
    AXIS_HEIGHT = 22,
    SLIVER_COLUMNS = 12,
    MOST_NAMED_BOXES = 15000, /* browsers grow slow with many more elements */
};

struct stack_chart {
    struct canvas *canvas;
    struct tracks *tracks;
    struct rows rows[MOST_TRACKS];
    int tops[MOST_TRACKS];
    int bottom;
    uint32_t drawing; /* the track */
    uint32_t boxes_of_width[TRACK_COLUMNS + 1];
    uint32_t narrowest_named;              /* in columns */
    struct hpci_buffer unnamed[HUE_COUNT]; /* the outlines of narrower boxes */
};

static void measure_box(void *context, const struct tree_node *node, uint32_t from, uint32_t to)
{
    struct stack_chart *chart = context;
    struct rows *rows = &chart->rows[chart->drawing];

    chart->boxes_of_width[to - from]++;
    rows->count = MAX(rows->count, node->depth);
    if (to - from > SLIVER_COLUMNS)
        rows->tall = MAX(rows->tall, node->depth);
}

static void stack_tracks(struct stack_chart *chart)
{
    chart->bottom = AXIS_HEIGHT;
    for (uint32_t i = 0; i < chart->tracks->count; i++) {
        struct rows *rows = &chart->rows[i];

        rows->tall = 1;
        chart->drawing = i;
        track_each_box(&chart->tracks->items[i], &chart->canvas->tree, measure_box, chart);
        rows->tall = MIN(rows->tall, TALL_ROWS_HEIGHT / LOWEST_TALL_ROW);
        rows->height = MIN(CANVAS_ROW_HEIGHT, TALL_ROWS_HEIGHT / (int)rows->tall);
        chart->tops[i] = chart->bottom + TITLE_HEIGHT;
        chart->bottom = chart->tops[i] + rows_extent(*rows, rows->count);
    }
}

static void ration_names(struct stack_chart *chart)
{
    uint32_t named = 0;

    for (uint32_t width = TRACK_COLUMNS; width > 0; width--) {
        named += chart->boxes_of_width[width];
        if (named > MOST_NAMED_BOXES)
            return;
        chart->narrowest_named = width;
    }
}

static void add_unnamed(struct stack_chart *chart, struct box box, uint32_t function)
{
    uint32_t binary = chart->canvas->mined->catalog->functions.items[function].binary;

    hpci_buffer_printf(&chart->unnamed[chart->canvas->palette.hues[binary]], "M%g %gh%gv%gh-%gz",
                       box.x, box.y, box.width, box.height, box.width);
}

static void draw_unnamed(struct stack_chart *chart)
{
    for (unsigned hue = 0; hue < HUE_COUNT; hue++) {
        if (chart->unnamed[hue].size == 0)
            continue;
        fprintf(chart->canvas->out, "<path fill=\"%s\" d=\"", palette_of_hue(hue).text);
        output_finish(&chart->unnamed[hue], chart->canvas->out);
        fputs("\"/>\n", chart->canvas->out);
    }
}

static struct amount time_at(const struct stack_chart *chart, uint32_t column)
{
    return amount_of(timeline_time_at(chart->tracks->range, column, TRACK_COLUMNS), "ns");
}

static void draw_box(void *context, const struct tree_node *node, uint32_t from, uint32_t to)
{
    struct stack_chart *chart = context;
    struct rows rows = chart->rows[chart->drawing];
    int top = rows_extent(rows, node->depth - 1);
    struct box box = {from * TRACK_COLUMN_WIDTH, chart->tops[chart->drawing] + top,
                      (to - from) * TRACK_COLUMN_WIDTH, rows_extent(rows, node->depth) - top};
    char detail[2 * sizeof(struct amount) + 4];

    if (to - from < chart->narrowest_named) {
        add_unnamed(chart, box, node->function);
        return;
    }
    snprintf(detail, sizeof detail, "%s to %s", time_at(chart, from).text, time_at(chart, to).text);
    canvas_box(chart->canvas, box, node->function, detail);
}

static void draw_title(const struct stack_chart *chart, const struct lane *lane, uint32_t from,
                       uint32_t to)
{
    const struct mined *mined = chart->canvas->mined;
    struct box box = {from * TRACK_COLUMN_WIDTH, chart->tops[chart->drawing] - CANVAS_ROW_HEIGHT,
                      (to - from) * TRACK_COLUMN_WIDTH, CANVAS_ROW_HEIGHT};
    struct hpci_buffer title = {0};

    hpci_buffer_printf(&title, "%s, thread %u: %s", lane_name(mined, lane), lane->thread->tid,
                       amount_share(lane->weight, mined->total).text);
    canvas_label(chart->canvas, box, "font-weight=\"bold\"", hpci_buffer_string(&title));
    hpci_buffer_free(&title);
}

/* A thread's title has the room up to the next thread. */
static void draw_titles(const struct stack_chart *chart, const struct track *track)
{
    for (uint32_t to = TRACK_COLUMNS, at = to; at-- > 0;) {
        if (track->lanes[at] && (at == 0 || track->lanes[at - 1] != track->lanes[at])) {
            draw_title(chart, track->lanes[at], at, to);
            to = at;
        }
    }
}

/* A line down the chart at a time in ns, with its text at height `y`. */
static void draw_moment(const struct stack_chart *chart, double time, const char *text, int y,
                        const char *stroke)
{
    double x = (time - (double)chart->tracks->range.from) /
               (double)(chart->tracks->range.to - chart->tracks->range.from) * CANVAS_INNER_WIDTH;
    bool near_end = x > CANVAS_INNER_WIDTH - 70;

    if (x < 0 || x > CANVAS_INNER_WIDTH)
        return;
    fprintf(chart->canvas->out, "<path d=\"M%.1f %dV%d\" %s/>", x, MIN(y - 10, AXIS_HEIGHT),
            MAX(y + 2, chart->bottom), stroke);
    svg_label(chart->canvas->out, near_end ? x - 4 : x + 4, y,
              near_end ? CANVAS_FAINT " text-anchor=\"end\"" : CANVAS_FAINT, text);
}

static void draw_axis(const struct stack_chart *chart)
{
    struct chart_axis axis =
        chart_axis_fit((double)chart->tracks->range.from, (double)chart->tracks->range.to, 8);
    char text[CHART_TICK_SIZE];

    for (int tick = 0; tick <= axis.steps; tick++)
        draw_moment(chart, axis.low + tick * axis.step, chart_axis_tick(&axis, tick, "ns", text),
                    12, "stroke=\"#e1e4ea\"");
}

static void draw_marks(const struct stack_chart *chart, uint32_t count)
{
    const struct recording *recording = chart->canvas->mined->recording;
    struct hpci_buffer name = {0};

    for (const struct mark *mark = recording->marks.items; count > 0; mark++, count--)
        draw_moment(chart, (double)mark->time,
                    output_printable(&name, catalog_text(&recording->catalog, mark->name)),
                    chart->bottom + 15, "stroke=\"#1c2330\" stroke-dasharray=\"3 3\"");
    hpci_buffer_free(&name);
}

static void describe_omissions(const struct stack_chart *chart, struct hpci_buffer *text)
{
    const struct tracks *tracks = chart->tracks;

    if (tracks->count == 0)
        hpci_buffer_text(text, "no samples");
    if (chart->narrowest_named > 1)
        hpci_buffer_text(text, "The narrowest boxes have no names. ");
    if (tracks->is_cut)
        hpci_buffer_printf(text, "Only the outer %d calls are shown. ", TRACK_MOST_ROWS);
    if (tracks->threads_left_out)
        hpci_buffer_printf(text, "Threads not shown: %u, with %s. Choose with --thread.",
                           tracks->threads_left_out,
                           amount_share(tracks->weight_left_out, chart->canvas->mined->total).text);
}

void stack_chart_write(struct canvas *canvas)
{
    struct stack_chart chart = {.canvas = canvas, .tracks = tracks_new(canvas)};
    uint32_t marks = MIN(canvas->mined->recording->marks.count, MOST_MARKS);
    struct hpci_buffer omissions = {0};

    stack_tracks(&chart);
    ration_names(&chart);
    describe_omissions(&chart, &omissions);
    int height = chart.bottom + ((omissions.size > 0) + (marks > 0)) * CANVAS_ROW_HEIGHT;

    canvas_begin(canvas, height);
    if (chart.tracks->count)
        draw_axis(&chart);
    for (chart.drawing = 0; chart.drawing < chart.tracks->count; chart.drawing++) {
        draw_titles(&chart, &chart.tracks->items[chart.drawing]);
        track_each_box(&chart.tracks->items[chart.drawing], &canvas->tree, draw_box, &chart);
    }
    draw_unnamed(&chart);
    draw_marks(&chart, marks);
    if (omissions.size)
        svg_label(canvas->out, 4, height - 4, CANVAS_FAINT, hpci_buffer_string(&omissions));
    canvas_end(canvas);
    hpci_buffer_free(&omissions);
    tracks_free(chart.tracks);
}
