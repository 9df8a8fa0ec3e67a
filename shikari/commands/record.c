/* shikari record: samples a target and writes the recording. */
#include "shikari/commands/record.h"

#include "base/file.h"
#include "base/number.h"
#include "base/simulate_variable.h"
#include "base/text.h"
#include "cli/exit.h"
#include "cli/status.h"
#include "shikari/commands/commands.h"
#include "shikari/read/views/summary.h"
#include "shikari/record/event_list.h"
#include "shikari/record/events.h"
#include "shikari/record/preset_list.h"
#include "shikari/record/run.h"
#include "shikari/record/sampled_data.h"
#include "shikari/record/simulate/sources.h"
#include "shikari/record/trace/sources.h"
#include "shikari/record/waits/waits.h"
#include "shikari/symbols/naming.h"
#include "shikari/symbols/notes.h"
#include "shikari/symbols/python.h"

#include <string.h>

#define USUAL_FILE "shikari.data"

enum {
    SUMMARY_ROWS = 10,
    FEWEST_FRAMES_FOR_PROGRESS = 2000
};

/* Every kind of recording. */
static const struct source *const sources[] = {
    &events_source, &waits_source,       &kernel_waits_source,
    &wall_source,   &allocations_source, &heap_check_source,
    &files_source,  &calls_source,       &instructions_source,
    NULL,
};

static int fail(void)
{
    say("%s", hpc_last_error());
    return EXIT_TOOL_FAILED;
}

static bool names_events(const struct record_options *options)
{
    return options->events.size || options->shortcuts.size;
}

/* A hang is running or blocked, so --hang needs both. */
static const char *preset_name(const struct record_options *options)
{
    if (options->preset)
        return options->preset;
    return options->hang_ns && !names_events(options) ? "wall" : "time";
}

/* -e replaces the preset's events, and -s adds to them. */
static int list_events(struct event_list *list, const struct record_options *options,
                       const struct preset *preset)
{
    const char *events = options->events.size ? options->events.data : preset->events;
    if (!events && !options->shortcuts.size && list->simulated)
        events = options->addresses ? "l1-misses" : "cycles";
    if (!events && options->addresses && !options->shortcuts.size &&
        preset->source == &events_source)
        events = USUAL_DATA_EVENTS;
    int status = events ? event_list_add(list, events) : 0;

    if (status >= 0 && options->shortcuts.size)
        status = event_list_add_shortcuts(list, options->shortcuts.data);
    return status;
}

/* --simulate=auto and HPC_SIMULATE ask for it only where it can be had. Time needs no PMU. As in
 * the library, the variable is not read where it could not apply. Returns 1, 0 or an error. */
static int samples_in_simulator(const struct record_options *options, const struct preset *preset)
{
    struct event_list events = {.simulated = true};

    if (preset->source != &events_source || options->simulation == CLI_SIMULATE_ALWAYS)
        return preset->source == &events_source;
    if (record_options_name_target(options))
        return 0;
    const int setting = options->simulation ? HPCI_SIMULATE_AUTO : hpci_simulate_variable();
    if (setting < 0)
        return setting;
    if (setting == HPCI_SIMULATE_AUTO
            ? !(names_events(options) || preset->events) || !cli_simulation_is_needed()
            : setting != HPCI_SIMULATE_ALWAYS)
        return 0;
    const bool can = list_events(&events, options, preset) == 0 && simulator_has_events(&events);
    event_list_free(&events);
    return can;
}

static bool samples_objects(const struct record_options *options, const struct preset *preset)
{
    return options->jit && preset->source == &allocations_source;
}

static int check_java(const struct record_options *options, const struct preset *preset)
{
    const struct cli_options *shared = &options->shared;

    if (options->classes.size && (!options->jit || preset->source != &calls_source ||
                                  options->simulation == CLI_SIMULATE_ALWAYS))
        return hpci_fail(EINVAL, "--classes chooses the Java classes for --preset calls --jit");
    if (samples_objects(options, preset) && options->frequency)
        return hpci_fail(EINVAL, "a JVM samples objects by bytes and not by time; give -c BYTES");
    if (samples_objects(options, preset) && !shared->command &&
        (shared->tids || shared->cpus || shared->cgroup || options->addresses ||
         options->leak_contents))
        return hpci_fail(EINVAL,
                         "a running JVM gives only samples of all its objects; name it with "
                         "-p alone, and leave out --addresses and --leak-contents");
    return 0;
}

static int check_rate(const struct record_options *options, const struct preset *preset)
{
    if (!preset->source->samples_events &&
        (options->frequency || (options->period && !samples_objects(options, preset)) ||
         names_events(options) || options->stack_bytes || options->buffer_bytes))
        return hpci_fail(EINVAL,
                         "the preset %s records every occurrence and takes no samples; leave out "
                         "-e, -s, -c, -F, --stack-size and --buffer-size",
                         preset->name);
    return 0;
}

static int choose_source(struct run *run, const struct preset *preset, bool simulates_events)
{
    const struct record_options *options = run->options;

    run->source = simulates_events ? &simulated_events_source : preset->source;
    if (samples_objects(options, preset))
        run->source = &java_objects_source;
    if (simulates_events && (options->frequency || options->stack_bytes || options->buffer_bytes))
        return hpci_fail(EINVAL, "the simulator samples by count and needs no copy of the stack; "
                                 "set the rate with -c, and leave out -F, --stack-size and "
                                 "--buffer-size");
    if (simulates_events || options->simulation != CLI_SIMULATE_ALWAYS ||
        preset->source == &instructions_source)
        return 0;
    if (preset->source != &calls_source)
        return hpci_fail(EINVAL, "the preset %s has no processor event; leave out --simulate",
                         preset->name);
    run->source = &simulated_calls_source;
    return 0;
}

/* What is on the command line overrides the preset. */
static int make_request(struct run *run, const struct preset *preset, struct event_list *events)
{
    const struct record_options *options = run->options;
    const struct cli_options *shared = &options->shared;
    bool has_rate = options->period || options->frequency;

    if (check_java(options, preset) < 0 || check_rate(options, preset) < 0)
        return -EINVAL;
    if (!preset->source->renew_stacks && options->is_live)
        return hpci_fail(EINVAL,
                         "the preset %s has no live view; use `shikari record`, and then "
                         "`shikari browse`",
                         preset->name);
    if (!preset->source->renew_stacks && (options->window_ns || options->hang_ns))
        return hpci_fail(EINVAL,
                         "the preset %s cannot keep only a part of a run, as --window and --hang "
                         "do; choose the part with --paused and the remote hook instead",
                         preset->name);
    if (options->leak_contents && preset->source != &allocations_source)
        return hpci_fail(EINVAL, "--leak-contents needs the leak search of --preset allocations");
    if (options->addresses && preset->source != &allocations_source &&
        (options->hang_ns || !preset->source->samples_events))
        return hpci_fail(
            EINVAL,
            "--addresses keeps what a sampled event accessed, and %s has no such event; leave it out",
            options->hang_ns ? "--hang" : preset->name);
    int status = samples_in_simulator(options, preset);
    if (status < 0)
        return status;
    events->simulated = status;
    if (options->thread_states && (!preset->source->samples_events || events->simulated))
        return hpci_fail(EINVAL,
                         "%s does not see the kernel's switches; leave out --thread-states, or "
                         "record time or waits",
                         events->simulated ? "the simulator" : preset->name);
    status = choose_source(run, preset, events->simulated);
    if (status < 0 || (status = list_events(events, options, preset)) < 0)
        return status;
    run->companion =
        options->addresses && preset->source->samples_events ? &heap_blocks_source : NULL;
    run->request = (struct source_request){
        .command = (char *const *)shared->command,
        .command_only = !record_options_name_target(options),
        .paused = shared->paused || shared->delay_ns,
        .events = events->count ? events : NULL,
        .period = has_rate ? options->period : preset->period,
        .frequency = has_rate ? options->frequency : preset->frequency,
        .stack_bytes = options->stack_bytes,
        .buffer_bytes = options->buffer_bytes,
        .model = options->model,
        .thread_states = options->thread_states,
        .addresses = options->addresses,
        .leak_contents = options->leak_contents,
        .classes = options->classes.data,
    };
    return 0;
}

static void note_problem(void *writer, const char *sentence)
{
    writer_note(writer, sentence);
}

static void show_naming(void *context, size_t done, size_t count)
{
    (void)context;
    if (count >= FEWEST_FRAMES_FOR_PROGRESS)
        cli_status_progress("naming functions, %zu%%", 100 * done / count);
}

/* The samples go out first, so that a kill during the naming loses none. */
static int complete_file(struct run *run)
{
    struct recorder *recorder = run->recorder;
    struct naming_options naming = {
        .warn = note_problem,
        .progress = run->options->quiet ? NULL : show_naming,
        .context = recorder->writer,
    };

    if (run->options->window_ns)
        recorder_note(recorder, "Only the last %s before each stop is kept.",
                      hpci_format_duration((double)run->options->window_ns).text);
    if (writer_flush(recorder->writer) >= 0)
        naming_run(writer_catalog(recorder->writer), recorder->binaries, &naming);
    if (run->options->jit)
        python_warn(recorder->binaries, writer_catalog(recorder->writer), note_problem,
                    recorder->writer);
    cli_status_clear();
    return writer_finish(recorder->writer);
}

/* So that the line can be pasted into a shell. */
static void add_shell_word(struct hpci_buffer *out, const char *word)
{
    if (!word[strcspn(word, " \t\n'\"\\$`!*?[]{}()<>|&;#~")]) {
        hpci_buffer_text(out, word);
        return;
    }
    hpci_buffer_char(out, '\'');
    for (; *word; word++)
        if (*word == '\'')
            hpci_buffer_text(out, "'\\''");
        else
            hpci_buffer_char(out, *word);
    hpci_buffer_char(out, '\'');
}

static void suggest_next(const struct run *run, const char *path)
{
    struct hpci_number size = hpci_format_bytes((double)writer_size(run->recorder->writer));
    struct hpci_buffer next = {0};

    if (strcmp(path, "-") == 0 || run->recorder->storing.stored == 0) {
        say("wrote %s to %s", size.text, strcmp(path, "-") == 0 ? "standard output" : path);
        return;
    }
    hpci_buffer_text(&next, "shikari report");
    if (strcmp(path, USUAL_FILE) != 0) {
        hpci_buffer_text(&next, " -i ");
        add_shell_word(&next, path);
    }
    /* The overview adds the costliest paths, sizes and other details. */
    if (run->options->hang_ns)
        hpci_buffer_text(&next, " --by label");
    else if (run->source == &instructions_source)
        hpci_buffer_text(&next, " --by class");
    else if (!run->recorder->detail_count)
        hpci_buffer_text(&next, " --view tree");
    say("wrote %s to %s; next: %s", size.text, path, hpci_buffer_string(&next));
    hpci_buffer_free(&next);
}

/* Returns EXIT_TOOL_FAILED, or 0 to let the session give the status. */
static int record_to_file(struct run *run, const char *path)
{
    int outcome = run_record(run) < 0 ? fail() : 0;
    bool write_failed = writer_flush(run->recorder->writer) < 0;

    run_release_source(run);
    if (complete_file(run) < 0)
        return outcome && write_failed ? outcome : fail();
    if (!run->options->quiet) {
        struct recording *summed = writer_sum_by_stack(run->recorder->writer);
        notes_update(summed);
        summary_print(summed, SUMMARY_ROWS, stderr);
        suggest_next(run, path);
    }
    return outcome;
}

static int start_and_record(struct run *run, const char *path)
{
    int status = run_prepare(run);
    int outcome = 0;

    if (status >= 0 && cli_session_launch(run->session) >= 0) {
        outcome = record_to_file(run, path);
    } else {
        fail();
        writer_discard(run->recorder->writer);
        outcome = status < 0 ? EXIT_TOOL_FAILED : 0;
    }
    run_release_source(run);
    int exit_status = cli_session_close(run->session);
    return outcome ? outcome : exit_status;
}

/* The ranks of one job would overwrite each other's file. */
static char *output_path(const struct record_options *options)
{
    const char *usual = hpci_rank() >= 0 ? "shikari.%r.data" : USUAL_FILE;

    return must(hpci_expand_name(options->shared.output ? options->shared.output : usual));
}

static int record(const struct record_options *options, const struct presets *presets,
                  struct event_list *events, record_fn *use)
{
    const char *named = hpci_buffer_string(&options->events);
    const struct preset *namesake = *named ? presets_find(presets, named) : NULL;
    const struct preset *preset = presets_find(presets, preset_name(options));
    struct run run = {.options = options};

    if (namesake && namesake->source != &events_source && namesake->source != &instructions_source)
        die("%s is a preset, not an event; give --preset %s", named, namesake->name);
    if (!preset || make_request(&run, preset, events) < 0)
        return fail();
    char *path = output_path(options);
    struct writer *writer = writer_open(options->is_live ? "/dev/null" : path);
    if (!writer) {
        free(path);
        return fail();
    }
    run.recorder = recorder_new(writer, options->window_ns, options->hang_ns);
    run.recorder->storing.is_live = options->is_live;
    run.recorder->wanted_weight = preset->weight;
    run.recorder->has_wanted_weight = !preset->weight || hpci_same_name(preset->weight, "samples");
    recorder_fact(run.recorder, FACT_EVENT, preset->name);
    int exit_status = use(&run, path);
    recorder_free(run.recorder);
    free(path);
    return exit_status;
}

int record_with(const struct record_options *options, record_fn *use)
{
    struct presets presets;
    struct event_list events = {0};
    int exit_status = 0;

    if (presets_init(&presets, sources) < 0 || presets_load(&presets, options->presets_file) < 0)
        exit_status = fail();
    else if (options->list_presets)
        exit_status = presets_print(&presets) < 0 ? fail() : finish_stdout(0);
    else
        exit_status = record(options, &presets, &events, use);
    event_list_free(&events);
    presets_free(&presets);
    return exit_status;
}

int shikari_record(int argc, char **argv)
{
    struct record_options options;
    int exit_status = 0;

    if (record_options_parse(&options, argc, argv) < 0) {
        exit_status = fail();
    } else if (options.help) {
        fputs(record_help, stdout);
        exit_status = finish_stdout(0);
    } else {
        exit_status = record_with(&options, start_and_record);
    }
    record_options_free(&options);
    return exit_status;
}
