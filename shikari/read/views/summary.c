#include "shikari/read/views/summary.h"

#include "base/clock.h"
#include "base/json.h"
#include "shikari/read/analyze/jit_names.h"
#include "shikari/read/analyze/keys.h"
#include "shikari/read/analyze/profile.h"
#include "shikari/read/analyze/short_name.h"
#include "shikari/read/analyze/tree.h"
#include "shikari/read/analyze/waits.h"
#include "shikari/read/decode/mix.h"
#include "shikari/read/views/amount.h"
#include "shikari/read/views/error_list.h"
#include "shikari/read/views/prose.h"
#include "shikari/read/views/side_by_side.h"
#include "shikari/read/views/size_summary.h"
#include "shikari/store/caveats.h"
#include "shikari/store/sizes.h"

#include <string.h>

enum {
    OVERVIEW_ROWS = 10,
    OVERVIEW_LIBRARIES = 4,
    OVERVIEW_VALUES = 3,
    HOT_PATH_NAME_WIDTH = 40,
    HOT_PATH_STEPS = 6,
};

static void add_count(struct hpci_buffer *line, uint64_t count, const char *one,
                      const char *several)
{
    hpci_buffer_printf(line, "%s %s", amount_of(count, "").text, plural(count, one, several));
}

static void add_tasks(struct hpci_buffer *line, const struct catalog *catalog)
{
    struct keys processes = {0}, threads = {0};
    for (uint32_t i = 0; i < catalog->threads.count; i++) {
        keys_add(&processes, catalog->threads.items[i].origin, catalog->threads.items[i].pid, 0);
        keys_add(&threads, catalog->threads.items[i].origin, catalog->threads.items[i].tid, 0);
    }
    if (threads.all.count > 1) {
        hpci_buffer_text(line, ", ");
        add_count(line, threads.all.count, "thread", "threads");
    }
    if (processes.all.count > 1) {
        hpci_buffer_text(line, " in ");
        add_count(line, processes.all.count, "process", "processes");
    }
    keys_free(&processes);
    keys_free(&threads);
}

static void add_fact(struct hpci_buffer *line, const char *before, const char *fact,
                     const char *after)
{
    if (*fact)
        hpci_buffer_printf(line, "%s%s%s", before, fact, after);
}

static bool counts_events(const struct recording *recording, uint32_t weight)
{
    return recording_total(recording, weight) == recording_total(recording, WEIGHT_SAMPLES) &&
           recording->weights[weight].unit == TEXT_EMPTY;
}

/* "112 allocations", "9 calls (files)": events take the name of the weight that counts them. */
static void add_events(struct hpci_buffer *line, const struct recording *recording)
{
    const char *name = "events", *preset = recording_fact(recording, FACT_EVENT);
    uint64_t count = recording_total(recording, WEIGHT_SAMPLES);
    for (uint32_t i = recording->weight_count; i-- > WEIGHT_SAMPLES + 1;)
        if (counts_events(recording, i))
            name = catalog_text(&recording->catalog, recording->weights[i].name);
    hpci_buffer_printf(line, "%s %s", amount_of(count, "").text, name);
    if (count == 1 && line->size && line->data[line->size - 1] == 's')
        hpci_buffer_truncate(line, line->size - 1);
    if (strcmp(name, preset) != 0)
        add_fact(line, " (", preset, ")");
}

static void add_samples(struct hpci_buffer *line, const struct recording *recording)
{
    add_count(line, recording_total(recording, WEIGHT_SAMPLES), "sample", "samples");
    add_fact(line, recording_is_simulated(recording) ? " of simulated " : " of ",
             recording_fact(recording, FACT_EVENT), "");
    if (*recording_fact(recording, FACT_EXACT))
        hpci_buffer_text(line, " and running time");
    add_fact(line, " (", recording_fact(recording, FACT_RATE), ")");
}

/* Where samples differ in weight, their number does not tell the total. */
static bool needs_total(const struct mined *mined)
{
    const struct recording *recording = mined->recording;
    return mined->total_read != recording_total(recording, WEIGHT_SAMPLES) &&
           (recording_is_exact(recording) || *recording_fact(recording, FACT_EXACT));
}

static void print_what_was_recorded(const struct mined *mined, FILE *out)
{
    const struct recording *recording = mined->recording;
    struct hpci_buffer line = {0};
    uint64_t duration = recording_figure(recording, FIGURE_DURATION);
    uint64_t paused = recording_figure(recording, FIGURE_PAUSED);
    if (*recording_fact(recording, FACT_COMMAND))
        prose_line(out, recording_fact(recording, FACT_COMMAND));
    (recording_is_exact(recording) ? add_events : add_samples)(&line, recording);
    add_fact(&line, " over ", duration ? amount_of(duration, "ns").text : "", "");
    add_fact(&line, " (", paused ? amount_of(paused, "ns").text : "", " paused)");
    add_tasks(&line, &recording->catalog);
    if (recording->origins.count > 1)
        hpci_buffer_printf(&line, ", merged from %u recordings", recording->origins.count);
    if (needs_total(mined))
        hpci_buffer_printf(&line, "; %s: %s", mined->weight_name,
                           amount_of(mined->total_read, mined->weight_unit).text);
    prose(out, "%s", hpci_buffer_string(&line));
    hpci_buffer_free(&line);
}

void summary_print_heading(const struct mined *mined, FILE *out)
{
    if (recording_holds_sizes(mined->recording))
        size_summary_print_sums(mined->recording, "", out);
    else
        print_what_was_recorded(mined, out);
    if (mined->total != mined->total_read)
        prose(out, "Showing %s of %s (%s) by %s; percentages are of what is shown.",
              amount_of(mined->total, mined->weight_unit).text,
              amount_of(mined->total_read, mined->weight_unit).text,
              amount_share(mined->total, mined->total_read).text, mined->weight_name);
    side_print_whole(mined, out);
}

static void print_warning(void *out, const char *text)
{
    prose(out, "Note: %s", text);
}

void summary_print_warnings(const struct recording *recording, FILE *out)
{
    caveats_each(recording, print_warning, out);
}

/* Returns whether the table is full. */
static bool print_functions(const struct mined *mined, size_t rows, FILE *out)
{
    struct view view = {
        .mined = mined, .max_rows = rows, .skips_callers = true, .picks_leaders = true};
    view.out = (struct row_writer){.format = FORMAT_TABLE, .file = out, .width = prose_width(out)};
    fputc('\n', out);
    view_flat(&view);
    view_end(&view);
    side_print_legend(&view);
    fputc('\n', out);
    return view.rows == rows;
}

static void print_libraries(const struct mined *mined, FILE *out)
{
    struct hpci_buffer line = {0};
    struct flat flat;
    flat_build(mined, GROUP_LIBRARY, &flat);
    for (uint32_t i = 0; i < flat.rows.count && i < OVERVIEW_LIBRARIES && flat.rows.items[i].self;
         i++) {
        uint32_t function = mined->catalog->sites.items[flat.rows.items[i].example].function;
        hpci_buffer_printf(&line, "%s%s %s", i ? ", " : "Libraries: ",
                           function < BUILT_IN_FRAMES
                               ? catalog_function_name(mined->catalog, function)
                               : catalog_function_library(mined->catalog, function),
                           amount_share(flat.rows.items[i].self, mined->total).text);
    }
    prose_line(out, hpci_buffer_string(&line));
    flat_free(&flat);
    hpci_buffer_free(&line);
}

/* "By call: 90.7% sync, 4.1% open", with as many values as fit on a line. */
static void print_detail(const struct mined *mined, uint32_t detail, FILE *out)
{
    const struct recording *recording = mined->recording;
    struct hpci_buffer line = {0};
    struct flat flat;
    flat_build(mined, GROUP_DETAIL + detail, &flat);
    hpci_buffer_printf(&line, "By %s:", catalog_text(mined->catalog, recording->details[detail]));
    for (uint32_t i = 0; i < flat.rows.count && i < OVERVIEW_VALUES; i++) {
        size_t before = line.size;
        uint32_t value = recording_detail(recording, flat.rows.items[i].example, detail);
        hpci_buffer_printf(&line, "%s %s %s", i ? "," : "",
                           amount_share(flat.rows.items[i].self, mined->total).text,
                           value ? catalog_text(mined->catalog, value) : "(none)");
        if (i && line.size > prose_width(out)) {
            hpci_buffer_truncate(&line, before);
            break;
        }
    }
    if (flat.rows.count != 1 || recording_detail(recording, flat.rows.items[0].example, detail))
        prose_line(out, hpci_buffer_string(&line));
    flat_free(&flat);
    hpci_buffer_free(&line);
}

static uint64_t measured_time(const struct recording *recording)
{
    uint64_t duration = recording_figure(recording, FIGURE_DURATION);
    uint64_t paused = recording_figure(recording, FIGURE_PAUSED);
    return duration > paused ? duration - paused : 0;
}

/* A profile of CPU time misleads about a program that mostly waits. */
static void print_idleness(const struct recording *recording, FILE *out)
{
    uint64_t duration = measured_time(recording);
    uint64_t busy = recording_figure(recording, FIGURE_USER_TIME) +
                    recording_figure(recording, FIGURE_SYSTEM_TIME);
    if (busy && busy < duration / 2 && duration > 250 * HPCI_MILLISECOND &&
        recording_figure(recording, FIGURE_SAMPLED_TIME) && !*recording_fact(recording, FACT_EXACT))
        prose(
            out,
            "Only %s of CPU time in %s: to see what it waits for, record with --preset wall; `report --by state` then tells blocked time from time without a CPU.",
            amount_of(busy, "ns").text, amount_of(duration, "ns").text);
}

/* The path from the level `first` down to `end`. */
static void word_hot_path(const struct mined *mined, const struct tree *tree, uint32_t first,
                          uint32_t end, struct hpci_buffer *line)
{
    hpci_buffer_truncate(line, 0);
    hpci_buffer_printf(line, "Hot path (%s): %s",
                       amount_share(tree->nodes.items[end].total, mined->total).text,
                       first > 1 ? "... > " : "");
    for (uint32_t node = 0; node != end;) {
        node = tree->nodes.items[node].first_child;
        if (tree->nodes.items[node].depth < first)
            continue;
        short_name(line, catalog_function_name(mined->catalog, tree->nodes.items[node].function),
                   HOT_PATH_NAME_WIDTH);
        hpci_buffer_text(line, node == end ? "" : " > ");
    }
}

/* As much of its end as fits on a line. */
static void print_hot_path(const struct mined *mined, FILE *out)
{
    struct hpci_buffer line = {0};
    struct tree tree;
    tree_top_down(mined, &tree);
    uint32_t end = tree_hot_path(&tree, 0), depth = tree.nodes.items[end].depth;
    uint32_t first = depth > HOT_PATH_STEPS ? depth - HOT_PATH_STEPS + 1 : 1;
    do
        word_hot_path(mined, &tree, first++, end, &line);
    while (line.size > prose_width(out) && first <= depth);
    prose_line(out, hpci_buffer_string(&line));
    tree_free(&tree);
    hpci_buffer_free(&line);
}

void summary_print(struct recording *recording, size_t rows, FILE *out)
{
    static const struct mining no_steps = {.side_by_side = true};
    struct mined mined;
    profile_name_the_rest(&recording->catalog);
    jit_names_apply(&recording->catalog);
    if (mining_run(recording, &no_steps, &mined) < 0)
        return;
    if (is_recording_of_waits(recording))
        waits_charge_own_callers(&mined);
    summary_print_heading(&mined, out);
    if (error_list_applies(recording))
        error_list_print(&mined, true, out);
    else if (mined.sample_count && !print_functions(&mined, rows, out) && mined.total)
        print_hot_path(&mined, out);
    print_idleness(recording, out);
    summary_print_warnings(recording, out);
    mined_free(&mined);
}

static void print_errors(const struct mined *mined, FILE *out)
{
    error_list_print(mined, false, out);
    if (mined->total)
        prose(out, "Next: shikari report --by error, shikari report --view log");
}

void summary_print_overview(const struct mined *mined, FILE *out)
{
    if (recording_holds_sizes(mined->recording)) {
        size_summary_print_overview(mined, out);
        return;
    }
    if (error_list_applies(mined->recording)) {
        print_errors(mined, out);
        return;
    }
    if (mined->sample_count)
        print_functions(mined, OVERVIEW_ROWS, out);
    if (!mined->total)
        return;
    print_libraries(mined, out);
    for (uint32_t i = 0; i < mined->recording->detail_count; i++)
        print_detail(mined, i, out);
    if (mix_is_counted(mined->recording)) {
        prose(out, "There are no callers here, so total adds only the code that was inlined.");
        prose(out, "Next: shikari report --by class, shikari annotate FUNCTION");
        return;
    }
    print_hot_path(mined, out);
    print_idleness(mined->recording, out);
    if (is_recording_of_waits(mined->recording)) {
        prose(out, "Self includes the system's libraries here; --view heavy shows them.");
        prose(out, "Next: %sshikari report --view tree, shikari browse",
              mined->recording->detail_count > 1 ? "shikari report --by lock, " : "");
        return;
    }
    prose(out, "Self is a function's own cost; total adds all that it calls.");
    prose(out, "Next: shikari report --view tree, shikari annotate FUNCTION, shikari browse");
}

static void add_warning(void *json, const char *text)
{
    hpci_json_string(json, NULL, text);
}

void summary_add_json(const struct mined *mined, struct hpci_buffer *json)
{
    const struct recording *recording = mined->recording;
    hpci_json_string(json, "command", recording_fact(recording, FACT_COMMAND));
    hpci_json_string(json, "event", recording_fact(recording, FACT_EVENT));
    hpci_json_string(json, "weight", mined->weight_name);
    hpci_json_string(json, "unit", mined->weight_unit);
    hpci_json_unsigned(json, "total", mined->total);
    hpci_json_unsigned(json, "recorded_total", mined->total_read);
    hpci_json_unsigned(json, "recorded_samples", recording_total(recording, WEIGHT_SAMPLES));
    hpci_json_unsigned(json, "lost_samples", recording_figure(recording, FIGURE_LOST));
    if (recording_is_simulated(recording)) {
        hpci_json_bool(json, "simulated", true);
        hpci_json_string(json, "model", recording_fact(recording, FACT_MODEL));
    }
    hpci_json_bool(json, "damaged", *recording->damage);
    hpci_json_array(json, "notes");
    caveats_each(recording, add_warning, json);
    hpci_json_array_end(json);
    side_add_json(mined, json);
}
