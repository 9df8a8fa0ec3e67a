/* The views that list what a recording holds, and add nothing up. */
#include "base/text.h"
#include "shikari/read/analyze/waits.h"
#include "shikari/read/views/name_column.h"
#include "shikari/read/views/view.h"
#include "shikari/store/memory.h"
#include "shikari/store/waits.h"

#include <time.h>

static const char *text_of(const struct view *view, uint32_t text)
{
    return catalog_text(view->mined->catalog, text);
}

static bool is_table(const struct view *view)
{
    return view->out.format == FORMAT_TABLE;
}

static bool has_labels(const struct mined *mined)
{
    for (uint32_t i = 0; i < mined->sample_count; i++)
        if (mined->recording->samples.items[mined->samples[i]].label)
            return true;
    return false;
}

/* The columns of a log. A table leaves out what says little, so that a path has room. */
struct log_layout {
    uint32_t weights[RECORDING_MAX_WEIGHTS];
    enum group groups[RECORDING_MAX_DETAILS + 5];
    uint32_t weight_count, group_count;
    uint32_t last_weight; /* one that follows the groups, or 0 */
};

enum {
    MOST_WEIGHTS_IN_A_TABLE = 4
};

/* Scripts may count the columns of the first release, so every newer one follows those. */
static bool is_first_detail(const struct view *view, uint32_t detail)
{
    static const char *const of_tracers[] = {"call", "path", "result", "size"};
    const struct recording *recording = view->mined->recording;
    for (size_t i = 0; i < HPCI_COUNT_OF(of_tracers) && recording_is_exact(recording); i++)
        if (hpci_same_name(text_of(view, recording->details[detail]), of_tracers[i]))
            return true;
    return is_table(view) || (detail == 0 && is_recording_of_waits(recording));
}

static void add_details(const struct view *view, bool first, struct log_layout *layout)
{
    for (uint32_t i = 0; i < view->mined->recording->detail_count; i++)
        if (is_first_detail(view, i) == first)
            layout->groups[layout->group_count++] = GROUP_DETAIL + i;
}

static struct log_layout lay_out_log(const struct view *view)
{
    const struct recording *recording = view->mined->recording;
    bool in_full = !is_table(view), has_few = recording->weight_count <= MOST_WEIGHTS_IN_A_TABLE;
    const uint32_t woken = recording_find_weight(recording, WEIGHT_WOKEN);
    struct log_layout layout = {0};
    for (uint32_t i = 0; i < recording->weight_count; i++)
        if (i == woken && (in_full || i != view->mined->weight))
            layout.last_weight = in_full ? i : 0;
        else if (in_full || i == view->mined->weight || (has_few && i != WEIGHT_SAMPLES) ||
                 (view->mined->formulas.weights >> i & 1))
            layout.weights[layout.weight_count++] = i;
    if (recording->has_data_addresses)
        layout.groups[layout.group_count++] = GROUP_DATA_ADDRESS;
    add_details(view, true, &layout);
    if (in_full)
        layout.groups[layout.group_count++] = GROUP_FUNCTION;
    if (in_full || recording->catalog.threads.count > 1)
        layout.groups[layout.group_count++] = in_full ? GROUP_THREAD : GROUP_PROCESS;
    if (in_full)
        layout.groups[layout.group_count++] = GROUP_CPU;
    if (in_full || has_labels(view->mined))
        layout.groups[layout.group_count++] = GROUP_LABEL;
    add_details(view, false, &layout);
    return layout;
}

static void put_log_row(struct view *view, const struct log_layout *layout, uint32_t sample)
{
    const struct mined *mined = view->mined;
    const struct recording *recording = mined->recording;
    uint32_t node = mined_node_of(mined, sample);
    cell_seconds(&view->out, recording->samples.items[sample].time);
    for (uint32_t i = 0; i < layout->weight_count; i++)
        cell_amount(&view->out, recording_weight(recording, sample, layout->weights[i]),
                    text_of(view, recording->weights[layout->weights[i]].unit));
    for (uint32_t i = 0; i < layout->group_count; i++)
        group_cells(view, layout->groups[i],
                    layout->groups[i] == GROUP_FUNCTION ? mined->nodes[node].site : sample);
    if (layout->last_weight)
        cell_amount(&view->out, recording_weight(recording, sample, layout->last_weight), "ns");
    if (is_table(view))
        row_writer_text(&view->out,
                        catalog_function_name(mined->catalog, mined_function(mined, node)));
}

void view_log(struct view *view)
{
    const struct mined *mined = view->mined;
    const struct log_layout layout = lay_out_log(view);
    row_writer_column(&view->out, "at", HPCI_RIGHT);
    for (uint32_t i = 0; i < layout.weight_count; i++)
        row_writer_column(&view->out,
                          text_of(view, mined->recording->weights[layout.weights[i]].name),
                          HPCI_RIGHT);
    for (uint32_t i = 0; i < layout.group_count; i++)
        group_columns(view, layout.groups[i]);
    if (layout.last_weight)
        row_writer_column(&view->out, WEIGHT_WOKEN, HPCI_RIGHT);
    if (is_table(view))
        name_column(&view->out, "function");
    for (uint32_t i = 0; i < mined->sample_count; i++)
        if (view_admits(view, mined_weight_of(mined, mined->samples[i])))
            put_log_row(view, &layout, mined->samples[i]);
}

static void origin_columns(struct view *view)
{
    if (view->mined->recording->origins.count == 1)
        return;
    row_writer_column(&view->out, "host", HPCI_LEFT);
    row_writer_column(&view->out, "rank", HPCI_RIGHT);
}

static void origin_cells(struct view *view, uint32_t origin)
{
    const struct recording *recording = view->mined->recording;
    if (recording->origins.count == 1)
        return;
    row_writer_text(&view->out, text_of(view, recording->origins.items[origin].facts[FACT_HOST]));
    row_writer_text(&view->out, text_of(view, recording->origins.items[origin].facts[FACT_RANK]));
}

static int compare_marks(const void *a, const void *b)
{
    const struct mark *x = a, *y = b;
    if (x->time != y->time)
        return x->time < y->time ? -1 : 1;
    return (x->name > y->name) - (x->name < y->name);
}

void view_marks(struct view *view)
{
    const struct recording *recording = view->mined->recording;
    row_writer_column(&view->out, "at", HPCI_RIGHT);
    row_writer_column(&view->out, "mark", HPCI_LEFT_CUT);
    origin_columns(view);
    /* A hang is marked only once it is known, and a merge puts one run after another. */
    struct mark *marks = NEW_ARRAY(struct mark, recording->marks.count);
    for (uint32_t i = 0; i < recording->marks.count; i++)
        marks[i] = recording->marks.items[i];
    qsort(marks, recording->marks.count, sizeof *marks, compare_marks);
    for (uint32_t i = 0; i < recording->marks.count && view_admits(view, UINT64_MAX); i++) {
        cell_seconds(&view->out, marks[i].time);
        row_writer_text(&view->out, text_of(view, marks[i].name));
        origin_cells(view, marks[i].origin);
    }
    free(marks);
}

void view_series(struct view *view)
{
    const struct recording *recording = view->mined->recording;
    row_writer_column(&view->out, "at", HPCI_RIGHT);
    row_writer_column(&view->out, "value", HPCI_RIGHT);
    row_writer_column(&view->out, "series", HPCI_LEFT_CUT);
    origin_columns(view);
    for (uint32_t i = 0; i < recording->points.count && view_admits(view, UINT64_MAX); i++) {
        const struct point *point = &recording->points.items[i];
        const struct quantity *series = &recording->series.items[point->series];
        cell_seconds(&view->out, point->time);
        cell_amount(&view->out, point->value, text_of(view, series->unit));
        row_writer_text(&view->out, text_of(view, series->name));
        origin_cells(view, point->origin);
    }
}

static void info_row(struct view *view, const char *kind, const char *name, const char *value)
{
    row_writer_text(&view->out, kind);
    row_writer_text(&view->out, name);
    row_writer_text(&view->out, value);
}

static void info_amount(struct view *view, const char *kind, const char *name, uint64_t value,
                        const char *unit)
{
    row_writer_text(&view->out, kind);
    row_writer_text(&view->out, name);
    cell_amount(&view->out, value, unit);
}

static void info_date(struct view *view, const char *name, uint64_t seconds)
{
    char text[64] = "";
    struct tm date;
    if (gmtime_r(&(time_t){(time_t)seconds}, &date))
        strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S UTC", &date);
    info_row(view, "figure", name, text);
}

static void info_on_origin(struct view *view, const struct origin *origin)
{
    for (enum fact fact = 0; fact < FACT_COUNT; fact++)
        if (origin->facts[fact])
            info_row(view, "fact", fact_names[fact], text_of(view, origin->facts[fact]));
    for (enum figure i = 0; i < FIGURE_COUNT; i++) {
        bool is_time = i == FIGURE_DURATION || i == FIGURE_PAUSED ||
                       (i >= FIGURE_USER_TIME && i <= FIGURE_SAMPLED_TIME);
        if (i == FIGURE_STARTED && origin->figures[i] && view->out.format == FORMAT_TABLE)
            info_date(view, figure_names[i], origin->figures[i]);
        else if (origin->figures[i])
            info_amount(view, "figure", figure_names[i], origin->figures[i], is_time ? "ns" : "");
    }
}

void view_info(struct view *view)
{
    const struct recording *recording = view->mined->recording;
    const struct catalog *catalog = &recording->catalog;
    row_writer_column(&view->out, "kind", HPCI_LEFT);
    row_writer_column(&view->out, "name", HPCI_LEFT_CUT);
    row_writer_column(&view->out, "value", HPCI_LEFT_CUT);
    for (uint32_t i = 0; i < recording->weight_count; i++)
        info_amount(view, "weight", text_of(view, recording->weights[i].name),
                    recording_total(recording, i), text_of(view, recording->weights[i].unit));
    for (uint32_t i = 0; i < recording->detail_count; i++)
        info_row(view, "detail", text_of(view, recording->details[i]), "");
    for (uint32_t i = 0; i < recording->origins.count; i++)
        info_on_origin(view, &recording->origins.items[i]);
    for (uint32_t i = 1; i < catalog->binaries.count; i++)
        info_row(view, "binary", text_of(view, catalog->binaries.items[i].path),
                 text_of(view, catalog->binaries.items[i].build_id));
}
