#include "shikari/read/views/changes.h"

#include "base/json.h"
#include "base/number.h"
#include "cli/exit.h"
#include "shikari/read/views/amount.h"
#include "shikari/read/views/prose.h"
#include "shikari/read/views/summary.h"
#include "shikari/store/caveats.h"

#include <math.h>
#include <string.h>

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

static struct amount relative_amount(const struct change *change)
{
    struct amount amount = {"new"};
    double percent = change_percent(change);
    if (isfinite(percent))
        hpci_snprintf(amount.text, sizeof amount.text, fabs(percent) < 10 ? "%+.1f%%" : "%+.0f%%",
                      percent);
    return change_size(change) ? amount : (struct amount){""};
}

static void add_columns(struct row_writer *out, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        row_writer_column(out, names[i], HPCI_RIGHT);
}

static void put_columns(struct view *view)
{
    static const char *const shown[] = {"old self", "change", "", "old total", "change", ""};
    static const char *const exact[] = {
        "old_self",  "new_self",  "self_change",  "self_change_percent",  "self_is_noise",
        "old_total", "new_total", "total_change", "total_change_percent", "total_is_noise"};
    if (view->out.format == FORMAT_TABLE)
        add_columns(&view->out, shown, HPCI_COUNT_OF(shown));
    group_columns(view, view->group);
    if (view->out.format != FORMAT_TABLE)
        add_columns(&view->out, exact, HPCI_COUNT_OF(exact));
}

static void put_shown(struct view *view, const struct change *change)
{
    const char *unit = view->mined->weight_unit;
    if (change->is_noise && change_size(change))
        view->legend = "~ is within the sampling noise.";
    cell_amount(&view->out, change->weights[SIDE_OLD], change->weights[SIDE_OLD] ? unit : "");
    row_writer_text(&view->out, signed_amount(change, unit).text);
    row_writer_text(&view->out, relative_amount(change).text);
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
    struct hpci_buffer name = {0};
    for (enum group group = view->group; group <= GROUP_LIBRARY; group++) {
        hpci_buffer_truncate(&name, 0);
        changes_name_row(comparison, row, group, &name);
        if (!name.size && view->group == GROUP_LIBRARY) /* [truncated] and the like */
            changes_name_row(comparison, row, GROUP_FUNCTION, &name);
        row_writer_text(&view->out, hpci_buffer_string(&name));
    }
    hpci_buffer_free(&name);
}

static void put_rows(struct view *view, const struct comparison *comparison)
{
    bool is_table = view->out.format == FORMAT_TABLE;
    put_columns(view);
    for (uint32_t i = 0; i < comparison->difference.count; i++) {
        const struct difference_row *row = &comparison->difference.rows[i];
        uint64_t self = change_magnitude(&row->self), total = change_magnitude(&row->total);
        if (!view_admits(view, self > total ? self : total))
            continue;
        if (!is_table)
            put_names(view, comparison, row);
        (is_table ? put_shown : put_exact)(view, &row->self);
        (is_table ? put_shown : put_exact)(view, &row->total);
        if (is_table)
            put_names(view, comparison, row);
    }
    row_writer_end(&view->out);
}

static void print_heading(const struct comparison *comparison, FILE *out)
{
    const struct change *whole = &comparison->difference.whole;
    const struct mined *old = comparison->sides[SIDE_OLD];
    for (enum side side = 0; side < SIDE_COUNT; side++)
        prose(out, "%s: %s %s in %s", side_names[side], old->weight_name,
              amount_of(whole->weights[side], old->weight_unit).text, comparison->paths[side]);
    if (change_size(whole))
        prose(out, "change: %s (%s)%s", signed_amount(whole, old->weight_unit).text,
              relative_amount(whole).text, whole->is_noise ? ", within the sampling noise" : "");
    else
        prose(out, "change: none in all");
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
    if (table)
        print_heading(comparison, table);
    if (view->out.format == FORMAT_JSON)
        print_json_header(comparison, view->out.file);
    put_rows(view, comparison);
    if (view->legend)
        prose(table, "%s", view->legend);
    if (table)
        view_print_omission(view, "changes");
    for (enum side side = 0; side < SIDE_COUNT; side++)
        caveats_each(comparison->sides[side]->recording, warn,
                     &(struct warning_place){table, comparison->paths[side]});
}
