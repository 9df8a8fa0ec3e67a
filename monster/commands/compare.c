/* monster compare: two commands, run in turn, or two saved runs. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cli/exit.h"
#include "cli/status.h"
#include "monster/commands/commands.h"
#include "monster/run/fail_above.h"
#include "monster/run/measurement.h"
#include "monster/run/operands.h"
#include "monster/run/replay.h"

enum {
    DEFAULT_REPEATS = 10,
    SIMULATED_REPEATS = 3, /* enough to show whether the counts repeat */
};

static const char help[] =
    "  monster compare './old input' './new input'\n"
    "  monster compare -e instructions -r 20 -- ./old input -- ./new input\n"
    "  monster -r 10 -o new.json -- ./app\n"
    "  monster compare old.json new.json --fail-above instructions=2\n"
    "\n"
    "Usage: monster compare [OPTIONS] OLD NEW\n"
    "Runs two commands in turn, or reads two saved runs, and shows each column's\n"
    "change with its 99% confidence interval.\n"
    "  -e EVENTS, -s SHORTCUT|NAME=FORMULA   the columns\n"
    "  --fail-above COLUMN=PERCENT   exit 1 on a greater rise that is not noise\n"
    "  -o FILE, --format table|csv|json\n"
    "  --shortcut-file FILE   read more shortcuts\n"
    "For commands:\n"
    "  -r N                   run each N times (10, or 3 if simulated)\n"
    "  -I TIME                how often to look for the peak of a level (100ms)\n"
    "  -a, -C CPUS, -G CGROUP   measure these while each command runs\n"
    "  --paused               measure only what hpc_remote_start() asks for\n"
    "  --allow-absent         leave empty what cannot be counted here\n" REQUEST_SIMULATION_HELP
    "For saved runs:\n"
    "  --from TIME, --to TIME   compare the rows whose middle lies between\n";

static const struct option options[] = {
    REQUEST_LONG_OPTIONS,
    REQUEST_SIMULATION_OPTIONS,
    {"output", required_argument, NULL, 'o'},
    {"repeat", required_argument, NULL, 'r'},
    {"fail-above", required_argument, NULL, KEY_FAIL_ABOVE},
    {"all-cpus", no_argument, NULL, 'a'},
    {"cpu", required_argument, NULL, 'C'},
    {"cgroup", required_argument, NULL, 'G'},
    {"paused", no_argument, NULL, CLI_OPTION_PAUSED},
    {"allow-absent", no_argument, NULL, KEY_ALLOW_ABSENT},
    {"from", required_argument, NULL, KEY_FROM},
    {"to", required_argument, NULL, KEY_TO},
    {0},
};

/* Closes the stream. */
static int conclude(const struct request *request, const struct comparison *comparison,
                    struct stream *stream)
{
    comparison_write(comparison, stream, request->view.format);
    return stream_close(stream) < 0 ? report_failure() : fail_above_judge(request, comparison);
}

static int compare_replays(const struct request *request, const struct replay *replays)
{
    const struct comparison comparison = {{replays[0].digest, replays[1].digest},
                                          {replays[0].name, replays[1].name}};
    struct stream stream;

    if (run_check_same_model(replays[0].run->model, replays[1].run->model) < 0) {
        say("%s", hpc_last_error());
        if (request->limits.count)
            return EXIT_TOOL_FAILED;
    }
    if (fail_above_check(request, replays[0].run) < 0 ||
        stream_open(&stream, request->view.path, STDOUT_FILENO) < 0)
        return report_failure();

    const int status = conclude(request, &comparison, &stream);

    return status == 0 && (replays[0].is_partial || replays[1].is_partial) ? EXIT_PARTIAL : status;
}

static int compare_files(const struct request *request, const struct operands *operands)
{
    struct replay replays[2] = {{.fd = -1}, {.fd = -1}};
    int status = EXIT_TOOL_FAILED;

    if (request->repeats || request->session.cpus || request->session.cgroup ||
        request->session.paused)
        say("-r, -a, -C, -G and --paused are for commands; these runs are measured already");
    else if (request->simulation || request->model)
        say("--simulate and --model are for commands; these runs are measured already");
    else if (replay_digest(&replays[0], request, operands->texts[0]) &&
             replay_digest(&replays[1], request, operands->texts[1]))
        status = compare_replays(request, replays);
    replay_close(&replays[0]);
    replay_close(&replays[1]);
    return status;
}

/* Two commands that share one set of columns. */
struct command_pair {
    struct request *request;
    const struct operands *operands;
    struct run run;
    struct digest *digests[2];
    uint64_t times_ns[2];
    char *names[2];
    struct stream stream;
    bool has_stream;
    bool has_default_repeats;
};

/* Does what needs the columns, which are known only once the first command's counters are open. */
static int prepare(struct command_pair *pair)
{
    struct request *request = pair->request;

    if (pair->has_default_repeats && *pair->run.model)
        request->repeats = SIMULATED_REPEATS;
    if (fail_above_check(request, &pair->run) < 0 ||
        stream_open(&pair->stream, request->view.path, STDERR_FILENO) < 0)
        return -EINVAL;
    pair->has_stream = true;
    pair->digests[0] = digest_new(&pair->run);
    pair->digests[1] = digest_new(&pair->run);
    return 0;
}

/* A command's own failure must not look like an exceeded limit or a damaged file. */
static int take_turn(struct command_pair *pair, int side)
{
    pair->request->session.command = pair->operands->commands[side];

    struct measurement *measurement = measurement_open(pair->request, &pair->run);

    if (!measurement)
        return report_failure();
    if (!pair->has_stream && prepare(pair) < 0) {
        report_failure();
        return measurement_close(measurement).status;
    }

    const struct consumer consumer = {.add = digest_add, .context = pair->digests[side]};
    const struct outcome outcome =
        measurement_take_whole(measurement, &consumer, &pair->times_ns[side]);

    if (outcome.status == 0 && !outcome.interrupted)
        return 0;
    say("nothing was compared: '%s' %s with status %d%s", pair->names[side],
        outcome.interrupted ? "was interrupted," : "ended", outcome.status,
        outcome.interrupted || outcome.status >= EXIT_TOOL_FAILED
            ? ""
            : "; if that is its usual status, compare 'COMMAND || true'");
    return outcome.status > EXIT_TOOL_FAILED ? outcome.status : EXIT_TOOL_FAILED;
}

static char *name_of(const struct operands *operands, int side)
{
    struct hpci_buffer name = {0};

    if (operands->texts[side])
        return must(strdup(operands->texts[side]));
    for (const char *const *word = operands->commands[side]; *word; word++)
        hpci_buffer_printf(&name, "%s%s", name.size ? " " : "", *word);
    return must(hpci_buffer_take(&name));
}

static int compare_in_turns(struct command_pair *pair)
{
    const struct request *request = pair->request;
    int status = 0;

    for (uint64_t turn = 0; turn < 2 * request->repeats && status == 0; turn++) {
        cli_status_progress("run %" PRIu64 " of %" PRIu64, turn + 1, 2 * request->repeats);
        status = take_turn(pair, (int)(turn % 2));
    }
    cli_status_clear();
    if (status != 0) {
        if (pair->has_stream)
            stream_close(&pair->stream);
        return status;
    }
    if (request->view.path || request->view.format == FORMAT_TABLE)
        HPCI_EACH(note, &pair->run.notes)
            say("%s", *note);
    return conclude(request,
                    &(struct comparison){{pair->digests[0], pair->digests[1]},
                                         {pair->names[0], pair->names[1]}},
                    &pair->stream);
}

static int compare_commands(struct request *request, const struct operands *operands)
{
    if (request->from_ns || request->to_ns != UINT64_MAX) {
        say("--from and --to are for saved runs");
        return EXIT_TOOL_FAILED;
    }

    struct command_pair pair = {.request = request,
                                .operands = operands,
                                .names = {name_of(operands, 0), name_of(operands, 1)}};

    pair.has_default_repeats = !request->repeats;
    if (!request->repeats)
        request->repeats = DEFAULT_REPEATS;
    if (!request->has_interval)
        request->interval_ns = FINE_INTERVAL_NS;
    run_init(&pair.run);

    const int status = compare_in_turns(&pair);

    for (int side = 0; side < 2; side++) {
        digest_free(pair.digests[side]);
        free(pair.names[side]);
    }
    run_free(&pair.run);
    return status;
}

static int compare(struct request *request)
{
    struct operands operands;
    int status = EXIT_TOOL_FAILED;

    request->view.format = format_choose(request->view.format, request->view.path);
    if (operands_parse(&operands, request->operands) < 0)
        report_failure();
    else if (request->view.format == FORMAT_SVG)
        say("a comparison is a table, CSV or JSON, not SVG");
    else if (operands.are_files)
        status = compare_files(request, &operands);
    else
        status = compare_commands(request, &operands);
    operands_free(&operands);
    return status;
}

int monster_compare(int argc, char **argv)
{
    static const struct command_line line = {
        help, {"monster compare", ":o:r:aC:G:" REQUEST_SHORT_OPTIONS, options, NULL}, compare};

    return request_serve(&line, argc, argv);
}
