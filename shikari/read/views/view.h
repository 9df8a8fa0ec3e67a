/* The views of `shikari report`. Each writes the rows of a mined profile. */
#ifndef SHIKARI_READ_VIEWS_VIEW_H
#define SHIKARI_READ_VIEWS_VIEW_H

#include "shikari/read/analyze/accesses.h"
#include "shikari/read/analyze/flat.h"
#include "shikari/read/views/cells.h"

/* How much a table says of self or total; a tree needs the room for its branches. */
enum cost_detail {
    COST_IN_FULL,
    COST_AS_SHARE,
    COST_LEFT_OUT
};

struct view {
    const struct mined *mined;
    struct row_writer out;
    enum group group;
    enum cost_detail self_columns;
    bool by_total;      /* the rows' order, and which sum of other weights a table shows */
    uint64_t max_rows;  /* 0 for all */
    uint64_t least;     /* lighter rows are left out */
    double threshold;   /* the percentage behind `least`, if the user gave it */
    bool skips_callers; /* a flat view leaves out the rows with no weight of their own */
    bool is_self_only;  /* of sizes: such rows are only sections and files, and go unmentioned */
    bool picks_leaders; /* and max_rows keeps those that lead in any weight, not only the first */
    const bool *chosen; /* by function: whose callers or callees to show */
    bool callers, callees;
    uint64_t rows;      /* shown so far */
    bool left_some;     /* a row was left out */
    const char *legend; /* a sentence to follow the table, or NULL */
    bool has_marked_formula, has_marked_change;
    struct accesses accesses;        /* for a flat view by data address */
    HPCI_ARRAY(char *) column_names; /* those that had to be made */
};

/* Writes what is left of the rows, and frees what the view took. */
void view_end(struct view *view);

typedef void view_fn(struct view *view);
view_fn view_flat, view_calls, view_tree, view_heavy, view_hot_path, view_log, view_marks,
    view_series, view_info;

/* What --by names: one of the fixed groups, or a detail of this recording. */
int view_find_group(const struct recording *recording, const char *name, enum group *group);

/* Whether to show one more row of that weight. It counts the row if so. */
bool view_admits(struct view *view, uint64_t weight);

/* Says which rows were left out, if any, and how to see them. `rows` is what to call them. */
void view_print_omission(const struct view *view, const char *rows);

struct row_cost {
    uint64_t self, total;
    struct row_weights weights;
};

/* A row with costs has its other cells between these two: people want the percentages first, and
 * programs the exact weights. */
void cost_columns_first(struct view *view);
void cost_columns_last(struct view *view);
void cost_cells_first(struct view *view, struct row_cost cost);
void cost_cells_last(struct view *view, struct row_cost cost);

/* The columns and cells that say what a row of a group stands for. */
void group_columns(struct view *view, enum group group);
void group_cells(struct view *view, enum group group, uint32_t example);
/* Their part for the groups that have group_data_bytes(). */
void data_group_columns(struct view *view, enum group group, const char *name);
void data_group_cells(struct view *view, enum group group, uint32_t example);

#endif
