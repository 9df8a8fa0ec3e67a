/* monster run: measures a target once, or a command several times. */
#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "cli/exit.h"
#include "monster/commands/commands.h"
#include "monster/run/measurement.h"
#include "monster/run/repeated_input.h"

static const char help[] =
    "  monster -- make -j8                   a row a second, then a summary\n"
    "  monster -s cpi,ghz -I 100ms -p 4242   shortcuts, for a running process\n"
    "  monster -a -s bandwidth --graph all   a live graph of the whole machine\n"
    "  monster -e page-faults -I 100us -o run.json -- ./app; monster show run.json\n"
    "\n"
    "Usage: monster [run] [OPTIONS] TARGET      (each command has its own --help)\n"
    "       monster show|compare|list|info|selftest|ctl|import|registers|windows ...\n"
    "  -e EVENTS, -s SHORTCUT|NAME=FORMULA   the columns; `monster list` has names\n"
    "  -I TIME                a row's length: 1s; 100us at least; 0 for one per span\n"
    "  --every N:EVENT        instead, end each thread's row after N events\n"
    "  --split cpu|socket|channel|thread|process   a row for each\n"
    "  -r N, --warmup N       repeat the command; first run it N times uncounted\n"
    "  --graph COLUMNS, --histogram COLUMNS   draw these, or `all`\n"
    "  -o FILE, --format table|csv|json|svg   - is stdout; %h host, %p PID, %r rank\n"
    "  -q; --regions          only the summary; label each row with its main region\n"
    "  --shortcut-file FILE   read more shortcuts\n"
    "  --allow-absent         leave empty what cannot be counted here\n" REQUEST_SIMULATION_HELP
        CLI_OPTIONS_HELP;

static const struct option options[] = {
    REQUEST_LONG_OPTIONS,
    REQUEST_CHART_OPTIONS,
    REQUEST_SIMULATION_OPTIONS,
    CLI_LONG_OPTIONS,
    {"every", required_argument, NULL, KEY_EVERY},
    {"split", required_argument, NULL, KEY_SPLIT},
    {"repeat", required_argument, NULL, 'r'},
    {"warmup", required_argument, NULL, KEY_WARMUP},
    {"regions", no_argument, NULL, KEY_REGIONS},
    {"quiet", no_argument, NULL, 'q'},
    {"allow-absent", no_argument, NULL, KEY_ALLOW_ABSENT},
    {0},
};

static const struct cli_habit habits[] = {
    {"--summary", "-q shows only the summary"},
    {"-x", "--format csv writes CSV"},
    {"-M", "-s names a shortcut, and `monster list` lists them"},
    {0},
};

static int check_combination(const struct request *request)
{
    if (request->every && request->has_interval)
        return hpci_fail(EINVAL, "-I and --every both say when a row ends; choose one");
    if (request->every && request->split != HPC_SPLIT_NONE && request->split != HPC_SPLIT_THREAD)
        return hpci_fail(EINVAL, "the kernel counts the periods of --every for each thread, so its "
                                 "rows are split by thread; leave out --split");
    if (request->labels_regions &&
        (request->repeats || request->session.cpus || request->session.cgroup))
        return hpci_fail(
            EINVAL,
            "--regions labels the rows of one run of a command, -p or -t; leave out -r, -a, -C and -G");
    if (request->repeats && !request->session.command)
        return hpci_fail(EINVAL, "-r repeats a command; end the line with -- COMMAND");
    if (request->warmups && !request->repeats)
        return hpci_fail(EINVAL, "--warmup is for a repeated command; add -r N");
    if (request->repeats && (request->every || request->split != HPC_SPLIT_NONE))
        return hpci_fail(EINVAL, "-r gives one row for each run; leave out --every and --split");
    return 0;
}

static void choose_defaults(struct request *request)
{
    const struct view *view = &request->view;
    const bool draws =
        view->graph || view->histogram || format_choose(view->format, view->path) == FORMAT_SVG;

    if (request->every)
        request->split = HPC_SPLIT_THREAD;
    else if (!request->has_interval)
        request->interval_ns = draws || request->repeats ? FINE_INTERVAL_NS : HPCI_SECOND;
    request->view.is_measuring = true;
}

static int measure_once(struct measurement *measurement, struct report *report)
{
    const struct consumer consumer = {report_add, report_flush, report};
    const bool is_written = report_close(report, measurement_take(measurement, &consumer)) == 0;

    if (!is_written && !measurement_lost_output(measurement))
        report_failure();

    const int status = measurement_close(measurement).status;

    return is_written ? status : EXIT_TOOL_FAILED;
}

/* The first run that fails ends the series, and is left out of it. */
static int measure_repeatedly(const struct request *request, struct run *run,
                              struct measurement *measurement, struct report *report)
{
    const struct consumer consumer = {.add = report_add, .context = report};
    const uint64_t warmups = request->warmups;
    struct outcome outcome = {0};
    uint64_t done = 0, time_ns = 0;

    while (measurement) {
        outcome = measurement_take_whole(measurement, done < warmups ? NULL : &consumer, &time_ns);
        if (outcome.status != 0 || outcome.interrupted || ++done == warmups + request->repeats ||
            report_flush(report) < 0)
            break;
        if (repeated_input_rewind() < 0 || !(measurement = measurement_open(request, run))) {
            outcome.status = report_failure();
            break;
        }
    }
    if (done < warmups)
        say("stopped at warm-up run %" PRIu64 ", which ended with status %d", done + 1,
            outcome.status);
    else if (outcome.status != 0 || outcome.interrupted)
        say("stopped at run %" PRIu64 " of %" PRIu64 ", which ended with status %d and is left out",
            done - warmups + 1, request->repeats, outcome.status);
    if (report_close(report, done > warmups ? &(struct ending){.complete = true} : NULL) < 0)
        return report_failure();
    return outcome.status;
}

static int measure(const struct request *request, struct run *run)
{
    if (request->repeats && request->warmups + request->repeats > 1 && repeated_input_rewind() < 0)
        return report_failure();

    struct measurement *measurement = measurement_open(request, run);

    if (!measurement)
        return report_failure();

    struct report *report = report_open(run, &request->view);

    if (!report) {
        report_failure();
        return measurement_close(measurement).status;
    }
    return request->repeats ? measure_repeatedly(request, run, measurement, report)
                            : measure_once(measurement, report);
}

static int run_request(struct request *request)
{
    struct run run;

    if (cli_options_finish(&request->session, request->operands) < 0 ||
        check_combination(request) < 0)
        return report_failure();
    choose_defaults(request);
    run_init(&run);

    int status = measure(request, &run);

    if (repeated_input_close() < 0)
        status = report_failure();
    run_free(&run);
    return status;
}

int monster_run(int argc, char **argv)
{
    static const struct command_line line = {
        help,
        {"monster", "+:qr:" REQUEST_SHORT_OPTIONS CLI_SHORT_OPTIONS, options, habits},
        run_request};

    if (argc > 1)
        return request_serve(&line, argc, argv);
    fputs(help, stderr);
    return EXIT_TOOL_FAILED;
}
