#include "shikari/views/view.h"

bool view_admits(struct view *view, uint64_t weight)
{
    bool admitted = weight >= view->least && (!view->max_rows || view->rows < view->max_rows);
    view->rows += admitted;
    view->left_some |= !admitted;
    return admitted;
}

static bool is_table(const struct view *view)
{
    return view->sheet.format == FORMAT_TABLE;
}

/* Where a sample belongs to one row only, its total says nothing new. */
static bool shows_total(const struct view *view)
{
    return !is_table(view) || view->group < GROUP_THREAD;
}

static void share_cell(struct view *view, uint64_t weight)
{
    sheet_percent(&view->sheet, 100.0 * (double)weight / (double)view->mined->total);
}

static void cost_column(struct view *view, const char *name)
{
    sheet_column(&view->sheet, name, HPCI_RIGHT);
    if (is_table(view))
        sheet_column(&view->sheet, view->mined->weight_name, HPCI_RIGHT);
}

static void cost_cell(struct view *view, uint64_t weight)
{
    if (is_table(view))
        share_cell(view, weight);
    if (is_table(view) && !weight)
        sheet_text(&view->sheet, "0");
    else
        sheet_amount(&view->sheet, weight, view->mined->weight_unit);
}

void cost_columns_first(struct view *view)
{
    if (!is_table(view) || view->self_columns == SELF_IN_FULL)
        cost_column(view, shows_total(view) ? "self" : "share");
    else if (view->self_columns == SELF_AS_SHARE)
        sheet_column(&view->sheet, "self", HPCI_RIGHT);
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
    sheet_column(&view->sheet, "self_percent", HPCI_RIGHT);
    sheet_column(&view->sheet, "total_percent", HPCI_RIGHT);
}

void cost_cells_last(struct view *view, uint64_t self, uint64_t total)
{
    if (is_table(view))
        return;
    share_cell(view, self);
    share_cell(view, total);
}
