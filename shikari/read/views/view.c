#include "shikari/read/views/view.h"

#include "shikari/read/views/amount.h"
#include "shikari/read/views/prose.h"
#include "shikari/read/views/side_by_side.h"

#include <stdlib.h>

void view_end(struct view *view)
{
    accesses_free(&view->accesses);
    row_writer_end(&view->out);
    HPCI_EACH(name, &view->column_names)
        free(*name);
    HPCI_ARRAY_FREE(&view->column_names);
}

bool view_admits(struct view *view, uint64_t weight)
{
    bool admitted = weight >= view->least && (!view->max_rows || view->rows < view->max_rows);
    view->rows += admitted;
    view->left_some |= !admitted;
    return admitted;
}

void view_print_omission(const struct view *view, const char *rows)
{
    if (!view->left_some)
        return;
    if (view->threshold <= 0)
        prose(view->out.file, "Some %s are left out; -n 0 shows all.", rows);
    else
        prose(view->out.file, "The %s below %g%%%s are left out.", rows, view->threshold,
              view->max_rows ? ", or past the limit of -n," : "");
}

static bool is_table(const struct view *view)
{
    return view->out.format == FORMAT_TABLE;
}

/* Where a sample belongs to one row only, its total says nothing new. */
static bool shows_total(const struct view *view)
{
    return !is_table(view) || (view->group < GROUP_THREAD && !view->is_self_only);
}

static void share_cell(struct view *view, uint64_t weight)
{
    cell_percent(&view->out, 100.0 * (double)weight / (double)view->mined->total);
}

static void cost_column(struct view *view, const char *name, enum cost_detail detail)
{
    if (detail != COST_LEFT_OUT)
        row_writer_column(&view->out, name, HPCI_RIGHT);
    if (detail == COST_IN_FULL && is_table(view))
        row_writer_column(&view->out, view->mined->weight_name, HPCI_RIGHT);
}

static void cost_cell(struct view *view, uint64_t weight, enum cost_detail detail)
{
    if (detail != COST_LEFT_OUT && is_table(view))
        share_cell(view, weight);
    if (detail != COST_IN_FULL)
        return;
    if (is_table(view) && !weight)
        row_writer_text(&view->out, "0");
    else if (is_table(view) && view->mined->sums)
        row_writer_text(&view->out, amount_briefly(weight, view->mined->weight_unit).text);
    else
        cell_amount(&view->out, weight, view->mined->weight_unit);
}

/* Beside other weights, a table has room for the amounts of only one of self and total. That one
 * comes second, next to the other weights, which are of the same kind. */
static bool puts_total_first(const struct view *view)
{
    return is_table(view) && view->mined->sums && !view->by_total && shows_total(view);
}

static enum cost_detail self_detail(const struct view *view)
{
    if (!is_table(view))
        return COST_IN_FULL;
    bool gives_way = view->mined->sums && view->by_total && shows_total(view);
    return view->self_columns == COST_IN_FULL && gives_way ? COST_AS_SHARE : view->self_columns;
}

void cost_columns_first(struct view *view)
{
    if (puts_total_first(view))
        cost_column(view, "total", COST_AS_SHARE);
    cost_column(view, shows_total(view) ? "self" : "share", self_detail(view));
    if (shows_total(view) && !puts_total_first(view))
        cost_column(view, "total", COST_IN_FULL);
    if (is_table(view))
        side_columns(view);
}

void cost_cells_first(struct view *view, struct row_cost cost)
{
    if (puts_total_first(view))
        cost_cell(view, cost.total, COST_AS_SHARE);
    cost_cell(view, cost.self, self_detail(view));
    if (shows_total(view) && !puts_total_first(view))
        cost_cell(view, cost.total, COST_IN_FULL);
    if (is_table(view))
        side_cells(view, cost.weights);
}

void cost_columns_last(struct view *view)
{
    if (is_table(view))
        return;
    row_writer_column(&view->out, "self_percent", HPCI_RIGHT);
    row_writer_column(&view->out, "total_percent", HPCI_RIGHT);
    side_columns(view);
    if (recording_is_simulated(view->mined->recording))
        row_writer_column(&view->out, "flags", HPCI_LEFT);
}

void cost_cells_last(struct view *view, struct row_cost cost)
{
    if (is_table(view))
        return;
    share_cell(view, cost.self);
    share_cell(view, cost.total);
    side_cells(view, cost.weights);
    if (recording_is_simulated(view->mined->recording))
        row_writer_text(&view->out, "simulated");
}
