/* monster registers: shows the processor's registers, or changes some while a command runs. */
#include <stdio.h>
#include <unistd.h>

#include "cli/exit.h"
#include "cli/options.h"
#include "cli/syntax.h"
#include "monster/commands/commands.h"
#include "monster/registers/cpus.h"
#include "monster/registers/guard.h"
#include "monster/registers/show.h"
#include "monster/run/request.h"

static const char help[] =
    "  monster registers\n"
    "  sudo monster registers --set turbo-disable=1 -- monster -r 10 -- ./app\n"
    "  sudo monster registers --set '*prefetch-disable=1' -C 2 -- taskset -c 2 ./app\n"
    "\n"
    "Usage: monster registers [-C CPUS] [--format table|csv|json]\n"
    "       monster registers [-C CPUS] --set FIELD=0|1,... -- COMMAND\n"
    "\n"
    "Decodes each CPU's identification and PMU fields. On x86, root also sees the\n"
    "counter controls, prefetchers and turbo, through /dev/cpu/N/msr.\n"
    "\n"
    "  -C CPUS            only these CPUs, such as 0,2-5\n"
    "  --set FIELD=0|1    change a field that ends in -disable while the command\n"
    "                     runs, and put it back afterwards; FIELD may hold *\n";

struct registers_request {
    struct cli_options shared;
    struct hpci_buffer settings;
    enum format format;
    bool sets;
    bool wants_help;
};

static int take(struct registers_request *request, int key)
{
    if (key == 'f')
        return format_parse_for_rows(optarg, &request->format);
    if (key == 's')
        hpci_buffer_printf(&request->settings, "%s%s", request->sets ? "," : "", optarg);
    request->sets |= key == 's';
    request->wants_help |= key == 'h';
    return cli_options_take(&request->shared, key, optarg);
}

static int parse(struct registers_request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"cpu", required_argument, NULL, 'C'},
        {"set", required_argument, NULL, 's'},
        {"format", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static const struct cli_syntax syntax = {"monster registers", "+:hC:", options, NULL};

    optind = 0;
    for (int key; (key = cli_next_option(&syntax, argc, argv)) != 0;)
        if (key < 0 || take(request, key) < 0)
            return -EINVAL;
    if (request->wants_help)
        return 0;
    if (request->sets && optind == argc)
        return hpci_fail(EINVAL, "--set lasts while a command runs; end the line with -- COMMAND");
    if (request->sets && request->format)
        return hpci_fail(EINVAL, "--set shows nothing, so it has no --format; to see its effect, "
                                 "end the line with -- monster registers");
    if (!request->sets && optind < argc)
        return hpci_fail(EINVAL, "'%s' would be a command, which needs --set FIELD=0|1 before it",
                         argv[optind]);
    return hpci_buffer_status(&request->settings);
}

static int show(const cli_id_list *cpus, enum format format)
{
    struct readings readings = {0};
    struct stream stream;

    or_die(stream_open(&stream, NULL, STDOUT_FILENO));
    readings_take(&readings, cpus);
    registers_show(&stream, format_choose(format, NULL), &readings);
    readings_free(&readings);
    return stream_close(&stream) < 0 ? report_failure() : 0;
}

static int set(const cli_id_list *cpus, const char *settings, char **command)
{
    struct changes changes = {.lock = -1};
    int status;

    if (changes_plan(&changes, settings, cpus) < 0) {
        status = report_failure();
    } else {
        if (changes.readings.is_virtual)
            say("this is a virtual machine, whose hypervisor may accept a write and ignore it");
        status = guard_run(&changes, (const char *const *)command);
    }
    changes_free(&changes);
    return status;
}

int monster_registers(int argc, char **argv)
{
    struct registers_request request = {0};
    cli_id_list cpus = {0};
    int status = 0;

    if (parse(&request, argc, argv) < 0 ||
        (!request.wants_help && cpus_choose(request.shared.cpus, &cpus) < 0))
        status = report_failure();
    else if (request.wants_help)
        fputs(help, stdout);
    else if (request.sets)
        status = set(&cpus, hpci_buffer_string(&request.settings), argv + optind);
    else
        status = show(&cpus, request.format);
    HPCI_ARRAY_FREE(&cpus);
    hpci_buffer_free(&request.settings);
    return status;
}
