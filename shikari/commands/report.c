#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "shikari/commands/commands.h"
#include "shikari/read/analyze/match.h"
#include "shikari/read/analyze/share.h"
#include "shikari/read/analyze/waits.h"
#include "shikari/read/views/error_list.h"
#include "shikari/read/views/prose.h"
#include "shikari/read/views/reading.h"
#include "shikari/read/views/side_by_side.h"
#include "shikari/read/views/summary.h"
#include "shikari/store/accesses.h"
#include "shikari/store/sizes.h"

#include <string.h>

static const char help[] =
    "  shikari report                     where the time went, on one screen\n"
    "  shikari report --view tree         who calls what\n"
    "  shikari report --by line -n 10     the ten costliest source lines\n"
    "  shikari report --callers malloc    who calls malloc\n"
    "\n"
    "Usage: shikari report [FILE] [-o FILE] [OPTIONS]\n"
    "  --view VIEW      flat, tree (top-down), heavy (bottom-up), hot-path;\n"
    "                   log (each sample), marks, series, info\n"
    "  --by GROUP       function, library, file, line, address, thread, process,\n"
    "                   cpu, label, region, host, rank, mnemonic, class (of\n"
    "                   instruction), object, cache-line, page, level (after record\n"
    "                   --addresses), or a detail such as path or size\n"
    "  --callers FUNCTION, --callees FUNCTION\n"
    "  -s SHORTCUT      a column for each row, such as ipc, or NAME=FORMULA\n"
    "  --sort KEY       self or total, in the flat view\n"
    "  -n, --limit N    at most N rows; 0 shows all\n"
    "  --threshold PCT  leave out rows below PCT percent (trees as tables: 0.5)\n"
    "  --format FORMAT  table, csv or json\n"
    "\n";

enum {
    OPTION_VIEW = 256,
    OPTION_BY,
    OPTION_CALLERS,
    OPTION_CALLEES,
    OPTION_SORT,
    OPTION_THRESHOLD,
    OPTION_FORMAT,
};

static const struct option options[] = {
    {"view", required_argument, NULL, OPTION_VIEW},
    {"by", required_argument, NULL, OPTION_BY},
    {"callers", required_argument, NULL, OPTION_CALLERS},
    {"callees", required_argument, NULL, OPTION_CALLEES},
    {"sort", required_argument, NULL, OPTION_SORT},
    {"limit", required_argument, NULL, 'n'},
    {"threshold", required_argument, NULL, OPTION_THRESHOLD},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {0},
};

static const struct kind {
    const char *name;
    view_fn *show;
    uint32_t table_rows;    /* unless --limit or --threshold is given */
    double table_threshold; /* likewise */
} kinds[] = {
    {"flat", view_flat, 40, 0},        {"tree", view_tree, 0, 0.5}, {"heavy", view_heavy, 0, 0.5},
    {"hot-path", view_hot_path, 0, 0}, {"log", view_log, 0, 0},     {"marks", view_marks, 0, 0},
    {"series", view_series, 0, 0},     {"info", view_info, 0, 0},
};

static const struct kind calls_kind = {"calls", view_calls, 20, 0};

struct request {
    const struct kind *kind;
    const char *group, *function, *format;
    double threshold;
    bool has_sort, has_bounds;
    const char *ending; /* --by, in a view of stacks: the detail that ends each */
    struct view view;
};

static int take_view(struct request *request, const char *name)
{
    for (size_t i = 0; i < HPCI_COUNT_OF(kinds); i++)
        if (hpci_same_name(name, kinds[i].name)) {
            request->kind = &kinds[i];
            return 0;
        }
    return hpci_fail(EINVAL,
                     "there is no view \"%s\"; use flat, tree, heavy, hot-path, log, "
                     "marks, series or info",
                     name);
}

static int take_function(struct request *request, const char *name, bool *side)
{
    if (request->function && strcmp(request->function, name) != 0)
        return hpci_fail(EINVAL, "--callers and --callees name different functions; give one");
    request->function = name;
    *side = true;
    return 0;
}

static int take_sort(struct request *request, const char *key)
{
    request->has_sort = true;
    request->view.by_total = hpci_same_name(key, "total");
    if (!request->view.by_total && !hpci_same_name(key, "self"))
        return hpci_fail(EINVAL, "cannot sort by \"%s\"; use self or total, or group with --by",
                         key);
    return 0;
}

static int take_option(void *context, int code, const char *argument)
{
    struct request *request = context;
    request->has_bounds |= code == 'n' || code == OPTION_THRESHOLD;
    switch (code) {
    case OPTION_VIEW:
        return take_view(request, argument);
    case OPTION_CALLERS:
        return take_function(request, argument, &request->view.callers);
    case OPTION_CALLEES:
        return take_function(request, argument, &request->view.callees);
    case OPTION_SORT:
        return take_sort(request, argument);
    case OPTION_THRESHOLD:
        return share_parse(argument, &request->threshold);
    case 'n':
        return hpci_parse_count(argument, &request->view.max_rows);
    default:
        *(code == OPTION_BY ? &request->group : &request->format) = argument;
        return 0;
    }
}

static bool adds_up(const struct kind *kind)
{
    return kind->show != view_log && kind->show != view_marks && kind->show != view_series &&
           kind->show != view_info;
}

/* Fills in what was left open. The kind stays NULL for the overview. */
static int settle(struct request *request, const char *output)
{
    int error = cells_choose_format(request->format, output, &request->view.out.format);
    if (error)
        return error;
    bool is_table = request->view.out.format == FORMAT_TABLE;
    if (request->function && request->kind)
        return hpci_fail(EINVAL, "--callers and --callees are a view; leave out --view");
    if (request->function)
        request->kind = &calls_kind;
    if (!request->kind && (!is_table || request->group || request->has_sort || request->has_bounds))
        request->kind = &kinds[0];
    bool regroups = request->group && !hpci_same_name(request->group, "function");
    if ((regroups || request->has_sort) && request->kind != &kinds[0]) {
        if (request->has_sort || !adds_up(request->kind))
            return hpci_fail(EINVAL, "--by and --sort are for the flat view; in the others, choose "
                                     "with options such as --thread or --focus-library");
        request->ending = request->group;
        request->group = NULL;
    }
    request->view.threshold = request->threshold;
    request->view.skips_callers = is_table && request->kind == &kinds[0] &&
                                  !request->view.by_total &&
                                  (request->view.max_rows || !request->has_bounds);
    if (request->kind && is_table && !request->has_bounds) {
        request->view.max_rows = request->kind->table_rows;
        request->view.picks_leaders = true;
        request->threshold = request->kind->table_threshold;
    }
    return 0;
}

static void print_json_header(const struct request *request, FILE *out)
{
    struct hpci_buffer json = {0};
    hpci_json_object(&json, NULL);
    hpci_json_string(&json, "format", "shikari-report");
    hpci_json_integer(&json, "version", VIEWS_JSON_VERSION);
    hpci_json_string(&json, "view", request->kind->name);
    summary_add_json(request->view.mined, &json);
    hpci_json_object_end(&json);
    fprintf(out, "%s\n", hpci_buffer_string(&json));
    hpci_buffer_free(&json);
}

static void explain_emptiness(const struct mined *mined, FILE *out)
{
    if (mined->total_read)
        prose(out, "The filters leave no samples; loosen them.");
    else if (recording_holds_sizes(mined->recording))
        prose(out, "Nothing in it is loaded; --weight file-bytes shows what it holds.");
    else if (mined->recording->samples.count)
        prose(out, "The total of %s is 0; `--view info` lists the other weights.",
              mined->weight_name);
    else if (recording_figure(mined->recording, FIGURE_PAUSED))
        prose(out, "Nothing was recorded while measuring was on.");
    else if (recording_is_exact(mined->recording))
        prose(out, "Nothing was recorded: no such event happened while shikari was measuring.");
    else
        prose(out, "Nothing was sampled; record for longer, or more often (-F, -c).");
}

static void print_table(struct request *request, FILE *out)
{
    struct view *view = &request->view;
    summary_print_heading(view->mined, out);
    if (request->kind) {
        fputc('\n', out);
        request->kind->show(view);
        view_end(view);
    } else {
        summary_print_overview(view->mined, out);
    }
    if (view->legend)
        prose(out, "%s", view->legend);
    side_print_legend(view);
    view_print_omission(view, "rows");
    bool says_no_errors =
        !request->kind && !view->mined->total_read && error_list_applies(view->mined->recording);
    if (!view->mined->total && !says_no_errors)
        explain_emptiness(view->mined, out);
    summary_print_warnings(view->mined->recording, out);
}

static void print_rows(struct request *request, const struct reading *reading)
{
    if (request->view.out.format == FORMAT_JSON)
        print_json_header(request, reading->out);
    request->kind->show(&request->view);
    view_end(&request->view);
    reading_warn(reading);
}

static int report(struct request *request, const struct reading *reading)
{
    struct view *view = &request->view;
    view->mined = &reading->mined;
    view->out.file = reading->out;
    view->least = share_of(reading->mined.total, request->threshold);
    if (request->group && view_find_group(&reading->recording, request->group, &view->group) < 0)
        return -EINVAL;
    bool *chosen = NULL;
    if (request->function) {
        view->chosen = chosen = match_functions(view->mined->catalog, request->function);
        if (!chosen)
            return -ENOENT;
    }
    if (view->out.format == FORMAT_TABLE)
        print_table(request, reading->out);
    else
        print_rows(request, reading);
    free(chosen);
    return 0;
}

int shikari_report(int argc, char **argv)
{
    struct request request = {0};
    const struct reading_command command = {.name = "report",
                                            .help = help,
                                            .short_options = "n:",
                                            .options = options,
                                            .take_option = take_option,
                                            .context = &request,
                                            .shows_formulas = true};
    struct reading reading;
    int status = reading_parse(&reading, &command, argc, argv);
    if (status != READING_GO_ON)
        return status;
    reading.group = request.group;
    reading.names.without_code = true;
    int error = settle(&request, reading.output);
    reading.ending = request.ending;
    reading.uses_jit_names |= request.view.out.format == FORMAT_TABLE &&
                              !(request.kind && request.kind->show == view_info);
    if (!error && reading.mining.formula_count && request.kind && !adds_up(request.kind))
        error = hpci_fail(EINVAL, "-s is for the views that add weights up, and %s only lists",
                          request.kind->name);
    if (!error)
        error = reading_open(&reading);
    if (!error && !request.kind && is_recording_of_waits(&reading.recording))
        waits_charge_own_callers(&reading.mined);
    if (!error)
        error = report(&request, &reading);
    return reading_close(&reading, error);
}
