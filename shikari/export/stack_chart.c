/* The stack chart: a lane for each of the costliest threads, with time across and calls down. */
#include "shikari/export/pictures.h"

#include "base/buffer.h"
#include "cli/chart_axis.h"
#include "cli/svg.h"
#include "shikari/export/output.h"
#include "shikari/export/timeline.h"
#include "shikari/store/memory.h"
#include "shikari/views/amount.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    COLUMN_WIDTH = 2,
    COLUMNS = CANVAS_INNER_WIDTH / COLUMN_WIDTH,
    MOST_LANES = 8,
    MOST_ROWS = 300,
    MOST_MARKS = 24,
    TALLEST_LANE = 600,
    TITLE_HEIGHT = 26,
    AXIS_HEIGHT = 22,
};

struct drawn_lane {
    const struct lane *lane;
    uint32_t nodes[COLUMNS + 1]; /* of the tree; the last column is empty, and ends every box */
    struct rows rows;
    bool is_cut;
    int top;
};

struct stack_chart {
    struct canvas *canvas;
    struct period period;
    struct drawn_lane lanes[MOST_LANES];
    uint32_t lane_count;
    int bottom;
};

static struct rows count_rows(const struct tree *tree, const uint32_t nodes[COLUMNS])
{
    uint32_t ending_at[MOST_ROWS + 1] = {0};
    struct rows rows = {.count = 1};

    for (uint32_t at = 0; at < COLUMNS; at++) {
        ending_at[tree->nodes[nodes[at]].depth]++;
        rows.count = MAX(rows.count, tree->nodes[nodes[at]].depth);
    }
    rows.tall = rows.count;
    for (uint32_t columns = ending_at[rows.tall];
         rows.tall > 1 && columns * COLUMN_WIDTH <= CANVAS_SLIVER_WIDTH;)
        columns += ending_at[--rows.tall];
    rows.height = MIN(CANVAS_ROW_HEIGHT, TALLEST_LANE / (int)rows.tall);
    return rows;
}

static void lay_out(struct stack_chart *chart, const struct lane *lane)
{
    const struct tree *tree = &chart->canvas->tree;
    struct drawn_lane *drawn = &chart->lanes[chart->lane_count++];
    struct timeline_column columns[COLUMNS] = {0};

    *drawn = (struct drawn_lane){.lane = lane, .top = chart->bottom + TITLE_HEIGHT};
    timeline_fill(chart->canvas->mined, lane, chart->period, columns, COLUMNS);
    for (uint32_t at = 0; at < COLUMNS; at++) {
        uint32_t node = tree->node_of_mined[columns[at].node];

        for (; tree->nodes[node].depth > MOST_ROWS; drawn->is_cut = true)
            node = tree->nodes[node].parent;
        drawn->nodes[at] = node;
    }
    drawn->rows = count_rows(tree, drawn->nodes);
    chart->bottom = drawn->top + rows_extent(drawn->rows, drawn->rows.count);
}

static struct amount time_at(const struct stack_chart *chart, uint32_t column)
{
    return amount_of(
        chart->period.from + (chart->period.to - chart->period.from) / COLUMNS * column, "ns");
}

static void draw_box(const struct stack_chart *chart, const struct drawn_lane *lane,
                     const struct tree_node *node, uint32_t from, uint32_t to)
{
    int top = rows_extent(lane->rows, node->depth - 1);
    struct box box = {from * COLUMN_WIDTH, lane->top + top, (to - from) * COLUMN_WIDTH,
                      rows_extent(lane->rows, node->depth) - top};
    char detail[2 * sizeof(struct amount) + 4];

    snprintf(detail, sizeof detail, "%s to %s", time_at(chart, from).text, time_at(chart, to).text);
    canvas_box(chart->canvas, box, node->function, detail);
}

/* From one column to the next, the calls below the common caller end, and new ones begin. */
static void draw_boxes(const struct stack_chart *chart, const struct drawn_lane *lane)
{
    const struct tree_node *nodes = chart->canvas->tree.nodes;
    uint32_t began[MOST_ROWS + 1] = {0};

    for (uint32_t at = 0; at <= COLUMNS; at++) {
        uint32_t ending = at ? lane->nodes[at - 1] : 0, beginning = lane->nodes[at];

        while (ending != beginning) {
            if (nodes[ending].depth >= nodes[beginning].depth) {
                draw_box(chart, lane, &nodes[ending], began[nodes[ending].depth], at);
                ending = nodes[ending].parent;
            } else {
                began[nodes[beginning].depth] = at;
                beginning = nodes[beginning].parent;
            }
        }
    }
}

static void draw_title(const struct stack_chart *chart, const struct drawn_lane *drawn)
{
    const struct mined *mined = chart->canvas->mined;
    struct hpci_buffer title = {0}, name = {0};

    hpci_buffer_printf(
        &title, "%s, thread %u: %s", output_printable(&name, lane_name(mined, drawn->lane)),
        drawn->lane->thread->tid, amount_share(drawn->lane->weight, mined->total).text);
    if (drawn->is_cut)
        hpci_buffer_printf(&title, " (the outer %d calls)", MOST_ROWS);
    svg_label(chart->canvas->out, 4, drawn->top - 7, "font-weight=\"bold\"",
              hpci_buffer_string(&title));
    hpci_buffer_free(&name);
    hpci_buffer_free(&title);
}

/* A line down the chart at a time in ns, with its text at height `y`. */
static void draw_moment(const struct stack_chart *chart, double time, const char *text, int y,
                        const char *stroke)
{
    double x = (time - (double)chart->period.from) /
               (double)(chart->period.to - chart->period.from) * CANVAS_INNER_WIDTH;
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
        chart_axis_fit((double)chart->period.from, (double)chart->period.to, 8);
    char text[CHART_TICK_SIZE];

    for (int tick = 0; tick <= axis.steps; tick++)
        draw_moment(chart, axis.low + tick * axis.step, chart_axis_tick(&axis, tick, "ns", text),
                    12, "stroke=\"#e1e4ea\"");
}

static void draw_marks(const struct stack_chart *chart, uint32_t count)
{
    const struct recording *recording = chart->canvas->mined->recording;
    struct hpci_buffer name = {0};

    for (const struct mark *mark = recording->marks; count > 0; mark++, count--)
        draw_moment(chart, (double)mark->time,
                    output_printable(&name, catalog_text(&recording->catalog, mark->name)),
                    chart->bottom + 15, "stroke=\"#1c2330\" stroke-dasharray=\"3 3\"");
    hpci_buffer_free(&name);
}

static void draw_omission(const struct stack_chart *chart, const struct lanes *lanes, int y)
{
    uint64_t weight = 0;
    char text[128];

    for (uint32_t i = chart->lane_count; i < lanes->count; i++)
        weight += lanes->items[i].weight;
    snprintf(text, sizeof text, "Threads not shown: %u, with %s. Choose with --thread.",
             lanes->count - chart->lane_count,
             amount_share(weight, chart->canvas->mined->total).text);
    svg_label(chart->canvas->out, 4, y, CANVAS_FAINT, lanes->count ? text : "no samples");
}

void stack_chart_write(struct canvas *canvas)
{
    struct stack_chart chart = {
        .canvas = canvas, .period = timeline_period(canvas->mined), .bottom = AXIS_HEIGHT};
    uint32_t marks = MIN(canvas->mined->recording->mark_count, MOST_MARKS);
    struct lanes lanes;

    lanes_build(canvas->mined, &lanes);
    for (uint32_t i = 0; i < MIN(lanes.count, MOST_LANES); i++)
        lay_out(&chart, &lanes.items[i]);
    bool omits = lanes.count == 0 || lanes.count > MOST_LANES;
    int height = chart.bottom + (omits + (marks > 0)) * CANVAS_ROW_HEIGHT;

    canvas_begin(canvas, height);
    if (lanes.count)
        draw_axis(&chart);
    for (uint32_t i = 0; i < chart.lane_count; i++) {
        draw_title(&chart, &chart.lanes[i]);
        draw_boxes(&chart, &chart.lanes[i]);
    }
    draw_marks(&chart, marks);
    if (omits)
        draw_omission(&chart, &lanes, height - 4);
    canvas_end(canvas);
    lanes_free(&lanes);
}
