/* shikari trace: prints the instructions that a command executes. */
#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"
#include "cli/output.h"
#include "cli/syntax.h"
#include "shikari/commands/commands.h"
#include "shikari/commands/trace_rows.h"
#include "shikari/read/analyze/match.h"
#include "shikari/read/views/cells.h"
#include "shikari/record/run.h"
#include "shikari/symbols/namer.h"

#include <string.h>

static const char help[] =
    "  shikari trace --function parse -- ./app    the instructions of parse and its\n"
    "                                             callees, with data addresses\n"
    "  shikari trace --paused -o t.csv -- ./app   between hpc_remote_start and _stop\n"
    "\n"
    "Usage: shikari trace [OPTIONS] -- COMMAND\n"
    "Runs the command in the simulator, and prints its instructions in order.\n"
    "  --function NAME        only the calls of that function\n"
    "  --paused               wait for hpc_remote_start(), `monster ctl` or SIGUSR1\n"
    "  -n COUNT               stop tracing after so many (10,000; 0 for no limit)\n"
    "  -o FILE                instead of standard output\n"
    "  --format table|csv|json  by default from the file's name\n";

enum {
    OPTION_FUNCTION = 256,
    OPTION_FORMAT,
    USUAL_LIMIT = 10000,
};

static const struct option long_options[] = {
    {"function", required_argument, NULL, OPTION_FUNCTION},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"output", required_argument, NULL, 'o'},
    {"paused", no_argument, NULL, CLI_OPTION_PAUSED},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static const struct cli_syntax syntax = {"shikari trace", "+:n:o:h", long_options, NULL};

struct trace {
    struct record_options options;
    const char *function, *format;
    uint64_t limit;
    bool has_found_function, has_left_some;
    struct trace_rows rows;
};

static int take_option(struct trace *trace, int key, const char *value)
{
    if (key == OPTION_FUNCTION)
        trace->function = value;
    else if (key == 'h')
        trace->options.help = true;
    else if (key == OPTION_FORMAT)
        trace->format = value;
    else if (key != 'n')
        return cli_options_take(&trace->options.shared, key, value);
    else if (hpci_parse_count(value, &trace->limit) < 0)
        return hpci_fail(EINVAL, "-n takes a number of instructions, such as 100k, not '%s'",
                         value);
    return 0;
}

static int parse(struct trace *trace, int argc, char **argv)
{
    int status = 0;

    optind = 0;
    for (int key; status >= 0 && (key = cli_next_option(&syntax, argc, argv)) != 0;)
        status = key < 0 ? key : take_option(trace, key, optarg);
    if (status < 0 || trace->options.help)
        return status;
    if (!argv[optind])
        return hpci_fail(EINVAL, "trace needs a command: `shikari trace --function main -- ./app`");
    status = cells_choose_format(trace->format, trace->options.shared.output,
                                 &trace->rows.writer.format);
    return status < 0 ? status : cli_options_finish(&trace->options.shared, argv + optind);
}

static bool follows(void *context, struct code_address where)
{
    struct trace *const trace = context;
    struct address_name name;
    struct catalog catalog;

    name_address(where, &name);
    catalog_init(&catalog);
    const struct function function = {
        .name = catalog_add_text(&catalog, name.frames[name.depth - 1].function)};
    const uint32_t index = catalog_add_function(&catalog, &function);
    bool *const matches = match_functions(&catalog, trace->function);
    const bool is_wanted = matches && matches[index];
    free(matches);
    catalog_free(&catalog);
    trace->has_found_function |= is_wanted;
    return is_wanted;
}

static bool take(void *context, const struct executed_instruction *instruction)
{
    struct trace *const trace = context;

    trace->has_left_some = trace->limit && trace->rows.count == trace->limit;
    if (!trace->has_left_some)
        trace_rows_add(&trace->rows, instruction);
    return !trace->has_left_some && !ferror(trace->rows.writer.file);
}

static int open_output(struct trace *trace)
{
    const char *const path = trace->options.shared.output;
    struct row_writer *const writer = &trace->rows.writer;

    writer->file = stdout;
    if (!path || strcmp(path, "-") == 0)
        return 0;
    char *const expanded = must(hpci_expand_name(path));
    const int status = cli_output_open_empty(expanded, &writer->file);
    free(expanded);
    return status;
}

/* A reader that has seen enough, such as head, is no failure. */
static int conclude(struct trace *trace, const struct run *run)
{
    const struct recording *const recording = writer_recording(run->recorder->writer);
    FILE *const file = trace->rows.writer.file;

    trace_rows_end(&trace->rows);
    if ((fflush(file) != 0 || ferror(file)) && errno != EPIPE)
        return hpci_fail_errno("cannot write the trace");
    HPCI_EACH(note, &recording->notes)
        say("%s", catalog_text(&recording->catalog, *note));
    if (trace->has_left_some)
        say("the trace ends at instruction %s, and the command went on untraced; -n sets the "
            "limit",
            hpci_format_grouped(trace->limit).text);
    if (trace->function && !trace->has_found_function)
        return hpci_fail(ENOENT,
                         "no function %s was called, or it was inlined; `shikari record --preset "
                         "calls --simulate` lists those that are",
                         trace->function);
    return 0;
}

/* The recorder follows the mappings and the remote hook. Its file is not wanted. */
static int run_traced(struct trace *trace, struct run *run)
{
    int status = run_prepare(run);

    if (status < 0 || (status = open_output(trace)) < 0)
        return status;
    execution_listen(run->self,
                     (struct execution_listener){trace, trace->function ? follows : NULL, take});
    if (cli_session_launch(run->session) < 0) {
        say("%s", hpc_last_error());
        return 0;
    }
    status = run_record(run);
    return status < 0 ? status : conclude(trace, run);
}

int shikari_trace(int argc, char **argv)
{
    struct trace trace = {.options.quiet = true, .limit = USUAL_LIMIT};

    or_die(parse(&trace, argc, argv));
    if (trace.options.help) {
        fputs(help, stdout);
        return finish_stdout(0);
    }
    struct run run = {
        .options = &trace.options,
        .source = &execution_source,
        .request = {.command = (char *const *)trace.options.shared.command,
                    .command_only = true,
                    .paused = trace.options.shared.paused},
        .recorder = recorder_new(must(writer_open("/dev/null")), 0, 0),
    };
    run.recorder->has_wanted_weight = true;
    const int status = run_traced(&trace, &run);
    if (status < 0)
        say("%s", hpc_last_error());
    run_release_source(&run);
    const int exit_status = cli_session_close(run.session);
    recorder_free(run.recorder);
    return status < 0 ? EXIT_TOOL_FAILED : exit_status;
}
