#include "shikari/read/views/changes.h"

#include "base/json.h"
#include "base/number.h"
#include "cli/exit.h"
#include "shikari/read/views/amount.h"
#include "shikari/read/views/name_column.h"
#include "shikari/read/views/prose.h"
#include "shikari/read/views/side_changes.h"
#include "shikari/read/views/size_summary.h"
#include "shikari/read/views/summary.h"
#include "shikari/store/caveats.h"
#include "shikari/store/sizes.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

static const char *const side_names[SIDE_COUNT] = {"old", "new"};

void changes_name_row(const struct comparison *comparison, const struct difference_row *row,
                      enum group group, struct hpci_buffer *name)
{
    enum side side = row->functions[SIDE_NEW] == NO_FUNCTION ? SIDE_OLD : SIDE_NEW;
    const struct catalog *catalog = comparison->sides[side]->catalog;
    const char *function = catalog_function_name(catalog, row->functions[side]);
    if (group == GROUP_FUNCTION)
        hpci_buffer_add(name, function, lasting_name_length(function));
    else
        hpci_buffer_text(name, catalog_function_library(catalog, row->functions[side]));
}

static struct amount signed_amount(const struct change *change, const char *unit)
{
    struct amount amount = {"0"};
    if (change_size(change))
        hpci_snprintf(amount.text, sizeof amount.text, "%s%c%s", change->is_noise ? "~" : "",
                      change_size(change) < 0 ? '-' : '+',
                      amount_of(change_magnitude(change), unit).text);
    return amount;
}

static void add_columns(struct row_writer *out, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        row_writer_column(out, names[i], HPCI_RIGHT);
}

/* A table then has room only for the relative change of the total. */
static bool has_side_columns(const struct side_changes *others)
{
    return others->weights.count || others->formulas.count;
}

static void name_columns(struct view *view, const struct comparison *comparison)
{
    if (comparison->detail && strcmp(comparison->detail, DETAIL_SOURCE_FILE) == 0)
        path_column(&view->out, comparison->detail);
    else if (comparison->detail)
        row_writer_column(&view->out, comparison->detail, HPCI_LEFT_CUT);
    else
        group_columns(view, view->group);
}

static bool shows_total(const struct view *view, const struct comparison *comparison)
{
    return view->out.format != FORMAT_TABLE || !(comparison->detail || view->is_self_only);
}

static void put_columns(struct view *view, const struct comparison *comparison,
                        const struct side_changes *others)
{
    static const char *const shown[] = {"old self", "change", "", "old total", "change", ""};
    static const char *const exact[] = {
        "old_self",  "new_self",  "self_change",  "self_change_percent",  "self_is_noise",
        "old_total", "new_total", "total_change", "total_change_percent", "total_is_noise"};
    static const char *const brief[] = {"total", "old self"};
    if (view->out.format != FORMAT_TABLE) {
        name_columns(view, comparison);
        add_columns(&view->out, exact, HPCI_COUNT_OF(exact));
    } else if (has_side_columns(others)) {
        add_columns(&view->out, brief, HPCI_COUNT_OF(brief));
        row_writer_column(&view->out, view->mined->weight_name, HPCI_RIGHT);
    } else {
        add_columns(&view->out, shown,
                    HPCI_COUNT_OF(shown) / (shows_total(view, comparison) ? 1 : 2));
    }
    side_changes_columns(view, others);
    if (view->out.format == FORMAT_TABLE)
        name_columns(view, comparison);
}

static void put_shown(struct view *view, const struct change *change)
{
    const char *unit = view->mined->weight_unit;
    view->has_marked_change |= change->is_noise && change_size(change);
    cell_amount(&view->out, change->weights[SIDE_OLD], change->weights[SIDE_OLD] ? unit : "");
    row_writer_text(&view->out, signed_amount(change, unit).text);
    row_writer_text(&view->out, relative_amount(change).text);
}

static void put_briefly(struct view *view, const struct difference_row *row)
{
    uint64_t old = row->self.weights[SIDE_OLD];
    view->has_marked_change |= (row->self.is_noise && change_size(&row->self)) ||
                               (row->total.is_noise && change_size(&row->total));
    row_writer_text(&view->out, marked_relative_amount(&row->total).text);
    row_writer_text(&view->out, amount_briefly(old, old ? view->mined->weight_unit : "").text);
    row_writer_text(&view->out, marked_relative_amount(&row->self).text);
}

static void put_exact(struct view *view, const struct change *change)
{
    for (enum side side = 0; side < SIDE_COUNT; side++)
        cell_amount(&view->out, change->weights[side], "");
    row_writer_integer(&view->out, change_size(change));
    cell_percent(&view->out, change_percent(change));
    row_writer_bool(&view->out, change->is_noise);
}

static void put_names(struct view *view, const struct comparison *comparison,
                      const struct difference_row *row)
{
    const enum group last = comparison->detail ? GROUP_FUNCTION : GROUP_LIBRARY;
    struct hpci_buffer name = {0};
    for (enum group group = view->group; group <= last; group++) {
        hpci_buffer_truncate(&name, 0);
        changes_name_row(comparison, row, group, &name);
        if (!name.size && view->group == GROUP_LIBRARY) /* [truncated] and the like */
            changes_name_row(comparison, row, GROUP_FUNCTION, &name);
        row_writer_text(&view->out, hpci_buffer_string(&name));
    }
    hpci_buffer_free(&name);
}

static void put_row(struct view *view, const struct comparison *comparison,
                    const struct side_changes *others, const struct difference_row *row)
{
    bool is_table = view->out.format == FORMAT_TABLE;
    if (!is_table)
        put_names(view, comparison, row);
    if (is_table && has_side_columns(others)) {
        put_briefly(view, row);
    } else {
        (is_table ? put_shown : put_exact)(view, &row->self);
        if (shows_total(view, comparison))
            (is_table ? put_shown : put_exact)(view, &row->total);
    }
    side_changes_cells(view, others, row);
    if (is_table)
        put_names(view, comparison, row);
}

/* A change in another weight counts as the same share of the main one would. */
static uint64_t size_of(const struct view *view, const struct side_changes *others,
                        const struct difference_row *row)
{
    double other = fmin(side_changes_largest(others, row), 1) * (double)view->mined->total;
    return MAX(MAX(change_magnitude(&row->self), change_magnitude(&row->total)), (uint64_t)other);
}

static bool is_detail_value(const struct comparison *comparison, const struct difference_row *row)
{
    enum side side = row->functions[SIDE_NEW] == NO_FUNCTION ? SIDE_OLD : SIDE_NEW;
    uint32_t function = row->functions[side];
    return function >= BUILT_IN_FRAMES &&
           comparison->sides[side]->catalog->functions.items[function].binary == BINARY_NONE;
}

/* Of sizes, a table lists only what changed, and the frames of sections and files get no rows. */
static bool gets_row(const struct view *view, const struct comparison *comparison,
                     const struct difference_row *row)
{
    if (comparison->detail && !is_detail_value(comparison, row))
        return false;
    if (!view->is_self_only)
        return true;
    return view->out.format == FORMAT_TABLE
               ? change_size(&row->self) != 0
               : row->self.weights[SIDE_OLD] || row->self.weights[SIDE_NEW];
}

static void put_rows(struct view *view, const struct comparison *comparison,
                     const struct side_changes *others)
{
    put_columns(view, comparison, others);
    for (uint32_t i = 0; i < comparison->difference.count; i++) {
        const struct difference_row *row = &comparison->difference.rows[i];
        if (gets_row(view, comparison, row) && view_admits(view, size_of(view, others, row)))
            put_row(view, comparison, others, row);
    }
    view_end(view);
}

static void print_side(const struct comparison *comparison, enum side side, FILE *out)
{
    const struct mined *mined = comparison->sides[side];
    const bool of_sizes = recording_holds_sizes(mined->recording);
    if (of_sizes)
        size_summary_print_sums(mined->recording, side == SIDE_OLD ? "old: " : "new: ", out);
    if (!of_sizes || mined->total != mined->total_read)
        prose(out, "%s: %s %s in %s", side_names[side], mined->weight_name,
              amount_of(mined->total, mined->weight_unit).text,
              of_sizes ? "what is shown" : comparison->paths[side]);
}

static void print_heading(const struct comparison *comparison, const struct side_changes *others,
                          FILE *out)
{
    const struct change *whole = &comparison->difference.whole;
    const struct mined *old = comparison->sides[SIDE_OLD];
    for (enum side side = 0; side < SIDE_COUNT; side++)
        print_side(comparison, side, out);
    if (change_size(whole))
        prose(out, "change: %s (%s)%s", signed_amount(whole, old->weight_unit).text,
              relative_amount(whole).text, whole->is_noise ? ", within the sampling noise" : "");
    else
        prose(out, "change: none in all");
    side_changes_print_whole(others, out);
    if (!whole->is_noise && change_size(whole) && strcmp(old->weight_unit, "ns") == 0)
        prose(out, "Times vary from run to run; `monster compare` repeats the runs to confirm it.");
    fputc('\n', out);
}

static void print_json_header(const struct comparison *comparison, FILE *out)
{
    struct hpci_buffer json = {0};
    hpci_json_object(&json, NULL);
    hpci_json_string(&json, "format", "shikari-comparison");
    hpci_json_integer(&json, "version", VIEWS_JSON_VERSION);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        hpci_json_object(&json, side_names[side]);
        summary_add_json(comparison->sides[side], &json);
        hpci_json_object_end(&json);
    }
    hpci_json_bool(&json, "is_noise", comparison->difference.whole.is_noise);
    hpci_json_object_end(&json);
    fprintf(out, "%s\n", hpci_buffer_string(&json));
    hpci_buffer_free(&json);
}

struct warning_place {
    FILE *table; /* or NULL for stderr */
    const char *path;
};

static void warn(void *context, const char *text)
{
    const struct warning_place *place = context;
    if (place->table)
        prose(place->table, "Note on %s: %s", place->path, text);
    else
        say("%s: %s", place->path, text);
}

void changes_print(struct view *view, const struct comparison *comparison)
{
    FILE *table = view->out.format == FORMAT_TABLE ? view->out.file : NULL;
    struct side_changes others;
    view->is_self_only = recording_holds_sizes(view->mined->recording);
    side_changes_init(&others, comparison->sides, &comparison->difference);
    if (table)
        print_heading(comparison, &others, table);
    if (view->out.format == FORMAT_JSON)
        print_json_header(comparison, view->out.file);
    put_rows(view, comparison, &others);
    side_changes_free(&others);
    if (table && view->has_marked_change)
        prose(table, "~ is within the sampling noise.");
    if (table && view->has_marked_formula)
        prose(table, "In a formula, %s", formula_legend);
    if (table)
        view_print_omission(view, "changes");
    for (enum side side = 0; side < SIDE_COUNT; side++)
        caveats_each(comparison->sides[side]->recording, warn,
                     &(struct warning_place){table, comparison->paths[side]});
}
