#include "shikari/read/browse/code_view.h"

#include "cli/exit.h"
#include "shikari/read/analyze/short_name.h"
#include "shikari/read/annotate/remarks.h"
#include "shikari/read/annotate/side_columns.h"
#include "shikari/read/browse/pane.h"
#include "shikari/read/views/amount.h"
#include "shikari/store/generation.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum {
    SHARE_WIDTH = 7,
    LABEL_WIDTH = 6,
    REMARK_COLUMN = 24,
    MOST_LOOP_BARS = 6,
    MODE_COUNT = ANNOTATE_ASSEMBLY + 1,
};

static uint64_t cost_of(const struct code_view *view, uint32_t row)
{
    return view->annotation.rows.items[row].self + view->annotation.rows.items[row].calls;
}

static void go_to_hottest(struct code_view *view)
{
    view->cursor.row = 0;
    for (uint32_t row = 1; row < view->annotation.rows.count; row++) {
        if (cost_of(view, row) > cost_of(view, view->cursor.row))
            view->cursor.row = row;
    }
}

static void go_to_next_cost(struct code_view *view, int direction)
{
    for (uint32_t row = view->cursor.row + direction; row < view->annotation.rows.count;
         row += direction) {
        if (cost_of(view, row)) {
            view->cursor.row = row;
            return;
        }
    }
}

static void load(struct code_view *view, uint32_t function)
{
    annotation_build(view->mined, function, &view->options, &view->annotation);
    view->cursor = (struct cursor){0};
    go_to_hottest(view);
}

static void reload(struct code_view *view, uint32_t function, enum annotation_mode mode)
{
    annotation_free(&view->annotation);
    view->options.mode = mode;
    load(view, function);
}

void code_view_open(struct code_view *view, const struct mined *mined, uint32_t function,
                    const struct annotation_options *options)
{
    *view = (struct code_view){.mined = mined, .options = *options};
    view->options.shortens_names = true;
    load(view, function);
}

void code_view_close(struct code_view *view)
{
    annotation_free(&view->annotation);
    HPCI_ARRAY_FREE(&view->trail);
}

static void follow(struct code_view *view)
{
    if (view->annotation.rows.count == 0)
        return;
    const struct annotation_row *row = &view->annotation.rows.items[view->cursor.row];
    if (row->callee == ANNOTATION_NONE && row->target_row == ANNOTATION_NONE)
        return;
    or_die(HPCI_PUSH(&view->trail, (struct code_place){view->annotation.function,
                                                       view->options.mode, view->cursor}));
    if (row->callee == ANNOTATION_NONE)
        view->cursor.row = row->target_row;
    else
        reload(view, row->callee, view->options.mode);
}

static bool go_back(struct code_view *view)
{
    if (view->trail.count == 0)
        return false;
    const struct code_place *place = &view->trail.items[--view->trail.count];
    reload(view, place->function, place->mode);
    /* The source may have been edited meanwhile. */
    if (place->cursor.row < view->annotation.rows.count)
        view->cursor = place->cursor;
    return true;
}

static void toggle_pipeline(struct code_view *view)
{
    struct cursor cursor = view->cursor;

    view->options.asks_pipeline_model = !view->options.asks_pipeline_model;
    reload(view, view->annotation.function, view->options.mode);
    if (cursor.row < view->annotation.rows.count)
        view->cursor = cursor;
}

bool code_view_take_key(struct code_view *view, int key)
{
    if (key == KEY_LEFT || key == KEY_BACKSPACE)
        return go_back(view);
    if (key == '\n' || key == KEY_RIGHT)
        follow(view);
    else if (key == 'm')
        reload(view, view->annotation.function, (view->options.mode + 1) % MODE_COUNT);
    else if (key == 'P')
        toggle_pipeline(view);
    else if (key == 'p')
        go_to_hottest(view);
    else if (key == 'n' || key == 'N')
        go_to_next_cost(view, key == 'n' ? 1 : -1);
    else
        cursor_take_key(&view->cursor, view->annotation.rows.count, key);
    return true;
}

/* The widths that depend on the whole function. */
struct gutter {
    int place, loops;
    int runs; /* 0 without exact counts */
    struct side_columns columns;
};

static int format_place(const struct annotation_row *row, char *text, size_t size)
{
    if (row->kind == ANNOTATION_INSTRUCTION)
        return snprintf(text, size, "%" PRIx64, untagged(row->address));
    if (row->kind == ANNOTATION_SOURCE)
        return snprintf(text, size, "%" PRIu32, row->line);
    return snprintf(text, size, "%s", "");
}

static struct gutter measure(const struct mined *mined, const struct annotation *annotation)
{
    struct gutter gutter = {0};

    side_columns_init(&gutter.columns, mined, annotation);
    if (annotation->has_counts)
        gutter.runs =
            2 + (int)MAX(strlen(amount_of(annotation->hottest, "").text), strlen("Count"));
    for (uint32_t i = 0; i < annotation->rows.count; i++) {
        int place = format_place(&annotation->rows.items[i], NULL, 0);

        gutter.place = MAX(gutter.place, place);
        gutter.loops =
            MAX(gutter.loops, (int)MIN(annotation->rows.items[i].loop_depth, MOST_LOOP_BARS));
    }
    return gutter;
}

static const char *loop_bar(const struct annotation_row *row, uint32_t level)
{
    if (level >= row->loop_depth)
        return " ";
    if (level + row->loops_begun >= row->loop_depth)
        return screen_glyph("┌", ",");
    if (level + row->loops_ended >= row->loop_depth)
        return screen_glyph("└", "`");
    return screen_glyph("│", "|");
}

static void draw_share(const struct code_view *view, uint64_t weight, attr_t style)
{
    screen_right(weight ? amount_share(weight, view->mined->total).text : "", SHARE_WIDTH, style);
}

static void draw_figures(const struct annotation_row *row, const struct gutter *gutter,
                         attr_t style)
{
    if (gutter->runs)
        screen_right(row->self ? amount_of(row->self, "").text : "", gutter->runs, style);
    for (uint32_t i = 0; i < gutter->columns.count; i++) {
        const struct side_column *column = &gutter->columns.items[i];

        screen_right(side_column_text(&gutter->columns, column, row->sums).text, column->width + 2,
                     style);
    }
}

static void draw_text(const struct annotation *annotation, const struct annotation_row *row,
                      attr_t style)
{
    struct hpci_buffer remark = {0};

    remark_on_row(annotation, row, &remark);
    if (remark.size) {
        int room = screen_room() - (int)(strlen(" <- ") + remark.size);

        screen_left(row->text, MAX(MIN(room, (int)strlen(row->text)), REMARK_COLUMN), style);
        screen_text(" <- ", style);
    }
    screen_text(remark.size ? remark.data : row->text, style);
    hpci_buffer_free(&remark);
}

static void draw_row(const struct code_view *view, uint32_t at, const struct gutter *gutter, int y)
{
    const struct annotation_row *row = &view->annotation.rows.items[at];
    attr_t plain = at == view->cursor.row ? A_REVERSE : A_NORMAL;
    attr_t hot = plain ? plain : screen_heat(annotation_heat(&view->annotation, row));
    char text[24];

    screen_row(y, plain);
    draw_share(view, row->self, hot);
    draw_share(view, row->calls, hot);
    draw_figures(row, gutter, hot);
    format_place(row, text, sizeof text);
    screen_right(text, gutter->place + 2, plain ? plain : A_DIM);
    screen_text(path_sign(&view->annotation, row), plain);
    for (int level = 0; level < gutter->loops; level++)
        screen_text(loop_bar(row, (uint32_t)level), plain);
    screen_text(" ", plain);
    if (row->kind == ANNOTATION_INSTRUCTION) {
        snprintf(text, sizeof text, "L%" PRIu32 ":", row->label);
        screen_left(row->label ? text : "", LABEL_WIDTH, plain);
    }
    draw_text(&view->annotation, row, row->kind == ANNOTATION_HEADING ? plain | A_UNDERLINE : hot);
}

static void draw_title(const struct code_view *view, const struct gutter *gutter, int y)
{
    const struct catalog *catalog = view->mined->catalog;
    struct hpci_buffer name = {0};

    screen_row(y, A_NORMAL);
    screen_right("Self", SHARE_WIDTH, A_BOLD);
    screen_right("Calls", SHARE_WIDTH, A_BOLD);
    if (gutter->runs)
        screen_right("Count", gutter->runs, A_BOLD);
    for (uint32_t i = 0; i < gutter->columns.count; i++)
        screen_right(gutter->columns.items[i].name, gutter->columns.items[i].width + 2, A_BOLD);
    screen_text("  ", A_NORMAL);
    short_name(&name, catalog_function_name(catalog, view->annotation.function),
               (size_t)screen_room() * 3 / 4);
    screen_text(hpci_buffer_string(&name), A_BOLD);
    hpci_buffer_free(&name);
    screen_text(" in ", A_NORMAL);
    screen_text(catalog_function_library(catalog, view->annotation.function), A_NORMAL);
}

/* The loop at the cursor, or else the costliest; NULL if none is hot. */
static const struct annotation_loop *chosen_loop(const struct code_view *view)
{
    const struct annotation *annotation = &view->annotation;
    const struct annotation_row *row =
        annotation->rows.count ? &annotation->rows.items[view->cursor.row] : NULL;
    const struct annotation_loop *best = NULL;

    HPCI_EACH(loop, &annotation->loops) {
        if (loop->is_hot && row && loop->number == (row->path_of ? row->path_of : row->head_of))
            return loop;
        if (loop->is_hot && (!best || loop->self > best->self))
            best = loop;
    }
    return best;
}

static void draw_loop(const struct code_view *view, struct pane *pane)
{
    const struct annotation_loop *loop = chosen_loop(view);
    struct hpci_buffer text = {0};

    if (loop && (loop->marks || view->options.asks_pipeline_model)) {
        remark_on_loop(&view->annotation, loop, &text);
        remark_on_model(loop, &text);
    }
    for (char *rest = text.data; rest && *rest;)
        pane_paragraph(pane, "", strsep(&rest, "\n"));
    hpci_buffer_free(&text);
}

/* Returns the lines that they need. */
static int draw_notes(const struct code_view *view, const struct gutter *gutter, struct band band)
{
    const struct annotation *annotation = &view->annotation;
    struct pane pane = {band, 0};

    if (gutter->columns.has_few_samples)
        pane_line(&pane, formula_legend, A_NORMAL);
    for (uint32_t i = 0; i < annotation->warning_count; i++)
        pane_paragraph(&pane, "Note:", annotation->warnings[i]);
    draw_loop(view, &pane);
    return pane.line;
}

void code_view_draw(struct code_view *view, struct band band)
{
    const struct annotation *annotation = &view->annotation;
    const struct gutter gutter = measure(view->mined, annotation);
    int needed = draw_notes(view, &gutter, (struct band){0, 0});
    int warnings = MIN(needed, band.height / (view->options.asks_pipeline_model ? 2 : 3));
    int height = band.height - 1 - warnings;

    draw_title(view, &gutter, band.top);
    cursor_show(&view->cursor, annotation->rows.count, height);
    for (int i = 0; i < height && view->cursor.first_shown + i < annotation->rows.count; i++)
        draw_row(view, view->cursor.first_shown + i, &gutter, band.top + 1 + i);
    draw_notes(view, &gutter, (struct band){band.top + 1 + height, warnings});
}
