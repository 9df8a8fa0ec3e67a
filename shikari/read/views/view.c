#include "shikari/read/views/view.h"

#include "shikari/read/views/prose.h"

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
    return !is_table(view) || view->group < GROUP_THREAD;
}

static void share_cell(struct view *view, uint64_t weight)
{
    cell_percent(&view->out, 100.0 * (double)weight / (double)view->mined->total);
}

static void cost_column(struct view *view, const char *name)
{
    row_writer_column(&view->out, name, HPCI_RIGHT);
    if (is_table(view))
        row_writer_column(&view->out, view->mined->weight_name, HPCI_RIGHT);
}

static void cost_cell(struct view *view, uint64_t weight)
{
    if (is_table(view))
        share_cell(view, weight);
    if (is_table(view) && !weight)
        row_writer_text(&view->out, "0");
    else
        cell_amount(&view->out, weight, view->mined->weight_unit);
}

void cost_columns_first(struct view *view)
{
    if (!is_table(view) || view->self_columns == SELF_IN_FULL)
        cost_column(view, shows_total(view) ? "self" : "share");
    else if (view->self_columns == SELF_AS_SHARE)
        row_writer_column(&view->out, "self", HPCI_RIGHT);
    if (shows_total(view))
        cost_column(view, "total");
}

void cost_cells_first(struct view *view, uint64_t self, uint64_t total)
{
    if (!is_table(view) || view->self_columns == SELF_IN_FULL)
        cost_cell(view, self);
    else if (view->self_columns == SELF_AS_SHARE)
        share_cell(view, self);
    if (shows_total(view))
        cost_cell(view, total);
}

void cost_columns_last(struct view *view)
{
    if (is_table(view))
        return;
    row_writer_column(&view->out, "self_percent", HPCI_RIGHT);
    row_writer_column(&view->out, "total_percent", HPCI_RIGHT);
}

void cost_cells_last(struct view *view, uint64_t self, uint64_t total)
{
    if (is_table(view))
        return;
    share_cell(view, self);
    share_cell(view, total);
}
