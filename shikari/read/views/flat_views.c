/* The flat view, and the callers and callees of one function. */
#include "shikari/read/views/view.h"
#include "shikari/store/sizes.h"

/* Takes over `flat`. `relation` is NULL where there is no such column. */
static void put_rows(struct view *view, struct flat *flat, const char *relation)
{
    HPCI_EACH(row, &flat->rows) {
        if (view->is_self_only && !row->self)
            break;
        if (view->skips_callers && !row->self && row->other_share == 0) {
            view->legend = "Rows with no cost of their own are left out; --sort total shows them.";
            break;
        }
        if (!view_admits(view, view->by_total ? row->total : row->self))
            break;
        const struct row_cost cost = {row->self, row->total, row_sums_at(&flat->sums, row->number)};
        cost_cells_first(view, cost);
        if (relation)
            row_writer_text(&view->out, relation);
        group_cells(view, view->group, row->example);
        cost_cells_last(view, cost);
    }
    flat_free(flat);
}

static void keep_leaders(struct view *view, struct flat *flat)
{
    if (flat->rows.count <= view->max_rows)
        return;
    const struct flat_row *next = &flat->rows.items[view->max_rows];
    if (!next->self && next->other_share == 0)
        return;
    view->left_some = true;
    flat_keep_leaders(flat, view->mined, (uint32_t)view->max_rows);
}

void view_flat(struct view *view)
{
    struct flat flat;
    view->is_self_only = recording_holds_sizes(view->mined->recording) && !view->by_total;
    flat_build(view->mined, view->group, &flat);
    if (view->by_total)
        flat_sort_by_total(&flat);
    else if (view->picks_leaders && view->mined->sums)
        keep_leaders(view, &flat);
    cost_columns_first(view);
    group_columns(view, view->group);
    cost_columns_last(view);
    put_rows(view, &flat, NULL);
}

static void put_relatives(struct view *view, const char *relation,
                          void (*find)(const struct mined *, const bool *, struct flat *))
{
    struct flat flat;
    find(view->mined, view->chosen, &flat);
    view->rows = 0; /* the limit holds for each relation */
    put_rows(view, &flat, relation);
}

void view_calls(struct view *view)
{
    view->by_total = true;
    cost_columns_first(view);
    row_writer_column(&view->out, "relation", HPCI_LEFT);
    group_columns(view, GROUP_FUNCTION);
    cost_columns_last(view);
    if (view->callers)
        put_relatives(view, "caller", flat_callers);
    put_relatives(view, "itself", flat_of_functions);
    if (view->callees)
        put_relatives(view, "callee", flat_callees);
}
