#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/commands/commands.h"
#include "shikari/read/analyze/match.h"
#include "shikari/read/analyze/share.h"
#include "shikari/read/export/html.h"
#include "shikari/read/views/amount.h"
#include "shikari/read/views/changes.h"
#include "shikari/read/views/reading.h"
#include "shikari/store/accesses.h"
#include "shikari/store/progress.h"
#include "shikari/store/sizes.h"

#include <string.h>

static const char help[] =
    "  shikari compare shikari.data.old shikari.data     the last two recordings\n"
    "  shikari compare old.data new.data --weight bytes --fail-above 5\n"
    "\n"
    "Usage: shikari compare OLD NEW [-o FILE] [OPTIONS]\n"
    "Shows each function's change in self and total, and marks sampling noise.\n"
    "Times also vary from run to run, which only `monster compare` measures.\n"
    "  --by GROUP       function, library or object\n"
    "  -s SHORTCUT      also a formula's old and new value: ipc, or NAME=FORMULA\n"
    "  -n, --limit N    at most N rows; 0 shows all\n"
    "  --threshold PCT  leave out changes below PCT percent of OLD (tables: 0.5)\n"
    "  --fail-above [NAME=]PCT\n"
    "                   exit 1 if the whole, or the total of the function or library\n"
    "                   NAME, grew by more than PCT percent and more than the noise\n"
    "  --format FORMAT  table, csv, json, or html for a page with a flame graph\n"
    "\n";

enum {
    OPTION_BY = 256,
    OPTION_THRESHOLD,
    OPTION_FAIL_ABOVE,
    OPTION_FORMAT,
    TABLE_ROWS = 20,
};

static const struct option options[] = {
    {"by", required_argument, NULL, OPTION_BY},
    {"limit", required_argument, NULL, 'n'},
    {"threshold", required_argument, NULL, OPTION_THRESHOLD},
    {"fail-above", required_argument, NULL, OPTION_FAIL_ABOVE},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {0},
};

struct limit {
    char *name; /* NULL for the whole profile */
    double percent;
};

struct request {
    struct view view;
    const char *format, *group;
    double threshold;
    bool has_bounds, is_page;
    HPCI_ARRAY(struct limit) limits;

    struct recording recordings[SIDE_COUNT];
    struct mined mined[SIDE_COUNT];
    struct comparison comparison;
    bool is_above_limit;
};

static int take_limit(struct request *request, const char *argument)
{
    const char *equals = strrchr(argument, '=');
    struct limit limit = {0};
    int error = share_parse_change(equals ? equals + 1 : argument, &limit.percent);
    if (error)
        return error;
    or_die(HPCI_PUSH(&request->limits, limit));
    if (equals)
        request->limits.items[request->limits.count - 1].name =
            must(strndup(argument, equals - argument));
    return 0;
}

/* `shikari size` has checked its own groups. */
static int choose_group(struct request *request, bool of_sizes)
{
    static const char *const size_details[] = {DETAIL_SECTION, DETAIL_SIZE_KIND,
                                               DETAIL_SOURCE_FILE};
    const char *name = request->group ? request->group : "function";
    request->view.group = hpci_same_name(name, "library") ? GROUP_LIBRARY : GROUP_FUNCTION;
    if (hpci_same_name(name, DETAIL_OBJECT))
        request->comparison.detail = DETAIL_OBJECT;
    for (size_t i = 0; of_sizes && i < HPCI_COUNT_OF(size_details); i++)
        if (hpci_same_name(name, size_details[i]))
            request->comparison.detail = size_details[i];
    if (request->view.group == GROUP_FUNCTION && !hpci_same_name(name, "function") &&
        !request->comparison.detail)
        return hpci_fail(EINVAL, "cannot compare by \"%s\"; use function, library or object", name);
    return 0;
}

static int take_option(void *context, int code, const char *argument)
{
    struct request *request = context;
    request->has_bounds |= code == 'n' || code == OPTION_THRESHOLD;
    switch (code) {
    case OPTION_BY:
        request->group = argument;
        return 0;
    case OPTION_THRESHOLD:
        return share_parse(argument, &request->threshold);
    case OPTION_FAIL_ABOVE:
        return take_limit(request, argument);
    case 'n':
        return hpci_parse_count(argument, &request->view.max_rows);
    default:
        request->format = argument;
        return 0;
    }
}

static int open_side(struct request *request, const struct reading *reading, enum side side)
{
    const char *path = reading->operands[side];
    request->comparison.paths[side] = path;
    request->comparison.sides[side] = &request->mined[side];
    int error = profile_open(&request->recordings[side], path, &reading->names);
    return error ? error : reading_add_details(reading, &request->recordings[side]);
}

static int mine_side(struct request *request, const struct reading *reading, enum side side)
{
    int error = reading_prepare_heap(reading, &request->recordings[side], side == SIDE_NEW);
    if (!error && request->comparison.detail)
        error = accesses_end_stacks(&request->recordings[side], request->comparison.detail, true);
    if (!error)
        error = mining_run(&request->recordings[side], &reading->mining, &request->mined[side]);
    return error ? hpci_fail_context(error, "%s", reading->operands[side]) : 0;
}

/* A function may be gone from one side, but a name that neither has is a mistake. */
static int check_patterns(const struct request *request, const struct mining *mining)
{
    for (size_t i = 0; i < mining->step_count; i++)
        if (request->mined[SIDE_OLD].unmatched[i] && request->mined[SIDE_NEW].unmatched[i]) {
            struct mining alone = {.steps = {mining->steps[i]}, .step_count = 1};
            struct mined nothing;
            return mining_run(&request->recordings[SIDE_NEW], &alone, &nothing);
        }
    return 0;
}

static int check_weights(const struct request *request, bool is_chosen)
{
    const struct mined *old = &request->mined[SIDE_OLD], *new = &request->mined[SIDE_NEW];
    const char *old_event = recording_fact(old->recording, FACT_EVENT);
    const char *new_event = recording_fact(new->recording, FACT_EVENT);
    if (!hpci_same_name(old->weight_name, new->weight_name) ||
        strcmp(old->weight_unit, new->weight_unit) != 0 ||
        (!is_chosen && !hpci_same_name(old_event, new_event)))
        return hpci_fail(EINVAL,
                         "the recordings measure different things (%s of %s, and %s of %s); "
                         "record both alike, or name a weight that both have with --weight",
                         old->weight_name, old_event, new->weight_name, new_event);
    const char *old_rate = recording_fact(old->recording, FACT_RATE);
    const char *new_rate = recording_fact(new->recording, FACT_RATE);
    if (old->weight == WEIGHT_SAMPLES && strcmp(old_rate, new_rate) != 0)
        return hpci_fail(EINVAL,
                         "counts of samples at different rates (%s, and %s) cannot be compared; "
                         "use the event's own weight, which is the default",
                         old_rate, new_rate);
    return 0;
}

/* Exact counts are the same under every model. */
static int check_models(const struct request *request)
{
    const struct recording *old = &request->recordings[SIDE_OLD];
    const struct recording *new = &request->recordings[SIDE_NEW];
    const char *old_model = recording_fact(old, FACT_MODEL);
    const char *new_model = recording_fact(new, FACT_MODEL);
    if (strcmp(old_model, new_model) == 0 || (recording_is_exact(old) && recording_is_exact(new)))
        return 0;
    hpci_fail(EINVAL,
              "the recordings were not simulated alike (%s, and %s), so they differ anyway; record "
              "both with one model, such as --model reference",
              *old_model ? old_model : "not simulated", *new_model ? new_model : "not simulated");
    if (request->limits.count)
        return -EINVAL;
    say("%s", hpc_last_error());
    return 0;
}

static int open_both(struct request *request, struct reading *reading)
{
    int error = reading_take_only_operands(reading);
    if (error)
        return error;
    if (reading->operand_count != SIDE_COUNT)
        return hpci_fail(EINVAL, "compare needs two recordings: `shikari compare OLD NEW`");
    reading->mining.tolerant = true;
    progress_enable(true);
    for (enum side side = 0; side < SIDE_COUNT && !error; side++)
        error = open_side(request, reading, side);
    if (error)
        return error;
    reading->uses_jit_names |= request->is_page || request->view.out.format == FORMAT_TABLE;
    reading_choose_jit_names(reading, request->recordings, SIDE_COUNT);
    for (enum side side = 0; side < SIDE_COUNT && !error; side++)
        error = mine_side(request, reading, side);
    if (!error)
        error = check_patterns(request, &reading->mining);
    if (!error)
        error = check_weights(request, reading->mining.weight);
    return error ? error : check_models(request);
}

static void check_change(struct request *request, const struct change *change, const char *name,
                         double percent)
{
    if (change->is_noise || change_percent(change) <= percent)
        return;
    const char *unit = request->mined[SIDE_OLD].weight_unit;
    say("%s grew from %s to %s, by more than %g%%", name,
        amount_of(change->weights[SIDE_OLD], unit).text,
        amount_of(change->weights[SIDE_NEW], unit).text, percent);
    request->is_above_limit = true;
}

/* Flags the rows that the name matches on one side. Returns whether it matches anything there. */
static bool flag_rows(const struct request *request, enum side side, const char *name, bool *rows)
{
    const struct difference *difference = &request->comparison.difference;
    const struct catalog *catalog = &request->recordings[side].catalog;
    bool *flags =
        (request->view.group == GROUP_LIBRARY ? match_libraries : match_functions)(catalog, name);
    if (!flags)
        return false;
    for (uint32_t i = 0; i < catalog->functions.count; i++) {
        uint32_t row = difference->row_of_number[difference->pairing.numbers[side][i]];
        if (flags[i] && row < difference->count)
            rows[row] = true;
    }
    free(flags);
    return true;
}

static int check_named_limit(struct request *request, const struct limit *limit)
{
    const struct difference *difference = &request->comparison.difference;
    bool *rows = must(calloc(difference->count + 1, sizeof *rows));
    bool is_known = flag_rows(request, SIDE_OLD, limit->name, rows);
    is_known |= flag_rows(request, SIDE_NEW, limit->name, rows);
    for (uint32_t i = 0; i < difference->count; i++) {
        if (!rows[i])
            continue;
        struct hpci_buffer name = {0};
        changes_name_row(&request->comparison, &difference->rows[i], request->view.group, &name);
        check_change(request, &difference->rows[i].total, hpci_buffer_string(&name),
                     limit->percent);
        hpci_buffer_free(&name);
    }
    free(rows);
    return is_known ? 0 : hpci_fail_context(-ENOENT, "--fail-above");
}

static void write_page(const struct comparison *comparison, const struct reading *reading)
{
    html_write(
        &(struct html_report){.sides = {comparison->sides[SIDE_NEW], comparison->sides[SIDE_OLD]},
                              .paths = {comparison->paths[SIDE_NEW], comparison->paths[SIDE_OLD]},
                              .side_count = SIDE_COUNT,
                              .mining = &reading->mining,
                              .is_by_object = comparison->detail != NULL},
        reading->out);
}

static int compare(struct request *request, const struct reading *reading)
{
    FILE *out = reading->out;
    struct view *view = &request->view;
    struct comparison *comparison = &request->comparison;
    view->threshold = request->threshold;
    if (view->out.format == FORMAT_TABLE && !request->has_bounds) {
        view->max_rows = TABLE_ROWS;
        request->threshold = reading->names.of_sizes ? 0 : 0.5;
    }
    view->mined = comparison->sides[SIDE_OLD];
    view->out.file = out;
    view->least = share_of(view->mined->total, request->threshold);
    difference_build(comparison->sides, view->group == GROUP_LIBRARY, &comparison->difference);
    if (request->is_page)
        write_page(comparison, reading);
    else
        changes_print(view, comparison);
    fflush(out);
    HPCI_EACH(limit, &request->limits) {
        if (!limit->name)
            check_change(request, &comparison->difference.whole,
                         reading->names.of_sizes ? "the binary" : "the profile", limit->percent);
        else if (check_named_limit(request, limit) < 0)
            return -ENOENT;
    }
    return 0;
}

static int choose_format(struct request *request, struct reading *reading)
{
    const char *output = reading->output ? reading->output : "";
    request->is_page = request->format ? hpci_same_name(request->format, "html")
                                       : hpci_name_ends_with(output, ".html") ||
                                             hpci_name_ends_with(output, ".htm");
    reading->mining.keeps_all_weights = request->is_page;
    if (request->is_page && reading->mining.formula_count)
        return hpci_fail(EINVAL, "a page compares weights but no formulas; leave out -s");
    return request->is_page
               ? 0
               : cells_choose_format(request->format, reading->output, &request->view.out.format);
}

static int run(struct request *request, struct reading *reading)
{
    int error = choose_group(request, reading->names.of_sizes);
    if (!error)
        error = choose_format(request, reading);
    if (!error)
        error = open_both(request, reading);
    if (!error)
        error = reading_open_output(reading);
    if (!error)
        error = compare(request, reading);
    int status = reading_close(reading, error);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (reading_tell_damage(&request->recordings[side], request->comparison.paths[side]) &&
            !status)
            status = EXIT_PARTIAL;
    return !status && request->is_above_limit ? EXIT_ABOVE_LIMIT : status;
}

int shikari_compare(int argc, char **argv)
{
    struct request request = {0};
    const struct reading_command command = {.name = "compare",
                                            .help = help,
                                            .short_options = "n:",
                                            .options = options,
                                            .take_option = take_option,
                                            .context = &request,
                                            .max_operands = SIDE_COUNT,
                                            .shows_formulas = true};
    struct reading reading;
    int status = reading_parse(&reading, &command, argc, argv);
    if (status == READING_GO_ON)
        status = run(&request, &reading);
    difference_free(&request.comparison.difference);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        mined_free(&request.mined[side]);
        recording_free(&request.recordings[side]);
    }
    HPCI_EACH(limit, &request.limits)
        free(limit->name);
    HPCI_ARRAY_FREE(&request.limits);
    return status;
}
