/* The views of `shikari report`. Each writes the rows of a mined profile. */
#ifndef SHIKARI_READ_VIEWS_VIEW_H
#define SHIKARI_READ_VIEWS_VIEW_H

#include "shikari/read/analyze/flat.h"
#include "shikari/read/views/cells.h"

/* How much a table says of self; a tree needs the room for its branches. */
enum self_columns {
    SELF_IN_FULL,
    SELF_AS_SHARE,
    SELF_LEFT_OUT
};

struct view {
    const struct mined *mined;
    struct row_writer out;
    enum group group;
    enum self_columns self_columns;
    bool by_total;      /* a flat view's order */
    uint64_t max_rows;  /* 0 for all */
    uint64_t least;     /* lighter rows are left out */
    double threshold;   /* the percentage behind `least`, if the user gave it */
    bool skips_callers; /* a flat view leaves out the rows with no weight of their own */
    const bool *chosen; /* by function: whose callers or callees to show */
    bool callers, callees;
    uint64_t rows;      /* shown so far */
    bool left_some;     /* a row was left out */
    const char *legend; /* a sentence to follow the table, or NULL */
};

typedef void view_fn(struct view *view);
view_fn view_flat, view_calls, view_tree, view_heavy, view_hot_path, view_log, view_marks,
    view_series, view_info;

/* What --by names: one of the fixed groups, or a detail of this recording. */
int view_find_group(const struct recording *recording, const char *name, enum group *group);

/* Whether to show one more row of that weight. It counts the row if so. */
bool view_admits(struct view *view, uint64_t weight);

/* Says which rows were left out, if any, and how to see them. `rows` is what to call them. */
void view_print_omission(const struct view *view, const char *rows);

/* A row with costs has its other cells between these two: people want the percentages first, and
 * programs the exact weights. */
void cost_columns_first(struct view *view);
void cost_columns_last(struct view *view);
void cost_cells_first(struct view *view, uint64_t self, uint64_t total);
void cost_cells_last(struct view *view, uint64_t self, uint64_t total);

/* The columns and cells that say what a row of a group stands for. */
void group_columns(struct view *view, enum group group);
void group_cells(struct view *view, enum group group, uint32_t example);

#endif
