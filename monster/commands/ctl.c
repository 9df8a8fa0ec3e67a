/* monster ctl: starts and stops a running monster or shikari. */
#include "base/array.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"
#include "cli/syntax.h"
#include "monster/commands/commands.h"

#include <hpc/remote.h>
#include <limits.h>
#include <stdio.h>

static const char help[] =
    "  monster ctl start warm-cache    measure from now on, under a label\n"
    "  monster ctl stop\n"
    "  monster ctl --pid 4242 toggle\n"
    "\n"
    "Usage: monster ctl [--pid TOOL] start|stop|toggle|mark [LABEL]\n"
    "\n"
    "Starts or stops a running monster or `shikari record`, or notes a moment in its\n"
    "results. Returns once the tool has acted.\n"
    "\n"
    "  -p, --pid TOOL  the tool's process ID; needed only if several are running\n";

static enum hpc_request_kind parse_action(const char *word)
{
    static const struct {
        const char *name;
        enum hpc_request_kind kind;
    } actions[] = {
        {"start", HPC_REQUEST_START},
        {"stop", HPC_REQUEST_STOP},
        {"toggle", HPC_REQUEST_TOGGLE},
        {"mark", HPC_REQUEST_MARK},
    };
    for (size_t i = 0; i < HPCI_COUNT_OF(actions); i++)
        if (hpci_same_name(word, actions[i].name))
            return actions[i].kind;
    die("ctl has no action '%s'; say start, stop, toggle or mark", word);
}

static int parse_tool(const char *text)
{
    uint64_t pid;
    if (hpci_parse_u64(text, &pid) < 0 || pid == 0 || pid > INT_MAX)
        die("--pid takes the process ID of one monster or shikari, not '%s'", text);
    return (int)pid;
}

int monster_ctl(int argc, char **argv)
{
    static const struct option options[] = {
        {"pid", required_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static const struct cli_syntax syntax = {"monster ctl", ":p:h", options, NULL};
    int tool = 0;
    optind = 0;
    for (int64_t key; (key = or_die(cli_next_option(&syntax, argc, argv))) != 0;) {
        if (key == 'h') {
            fputs(help, stdout);
            return finish_stdout(0);
        }
        tool = parse_tool(optarg);
    }
    if (optind == argc)
        die("ctl needs an action; say start, stop, toggle or mark");
    const enum hpc_request_kind kind = parse_action(argv[optind]);
    if (argc - optind > 2)
        die("ctl takes one label; put quotes around a label with spaces");
    or_die(hpc_remote_control(tool, kind, argv[optind + 1]));
    return 0;
}
