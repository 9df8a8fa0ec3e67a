/* monster windows: a program's X windows and pixmaps, their memory and their redraws. */
#include <stdio.h>

#include "base/clock.h"
#include "base/number.h"
#include "cli/exit.h"
#include "cli/output.h"
#include "cli/syntax.h"
#include "monster/commands/commands.h"
#include "monster/output/stream.h"
#include "monster/windows/watch.h"

#define SHORTEST_INTERVAL_NS (10 * HPCI_MILLISECOND)

static const char help[] =
    "  monster windows -p xterm              its windows and pixmaps, now\n"
    "  monster windows -I 1s -- ./app        redraws each second, then the list\n"
    "  monster windows --flash -p 4242       see what it redraws\n"
    "\n"
    "Usage: monster windows [OPTIONS] -- COMMAND | -p PID|NAME,...\n"
    "\n"
    "Lists the X windows and pixmaps of a program and its descendants, with the\n"
    "memory that they hold in the server. With a command, -d, -I or --flash, it also\n"
    "counts each window's redraws. Under Wayland it sees only Xwayland's windows.\n"
    "\n"
    "  -I TIME      rows of redraws, pixels and the server's CPU time; 10ms at least\n"
    "  --flash      outline each redraw on the screen\n"
    "  -d TIME      watch for that long\n"
    "  --children   watch until all descendants have ended\n"
    "  -o FILE, --format table|csv|json   with -I, CSV and JSON have only the rows\n";

static int take_interval(struct windows_request *request, const char *text)
{
    if (hpci_parse_duration(text, &request->interval_ns) < 0)
        return hpci_fail_context(-EINVAL, "-I");
    if (request->interval_ns && request->interval_ns < SHORTEST_INTERVAL_NS)
        return hpci_fail(EINVAL, "-I takes 10ms or more here, or 0 for one row");
    request->has_rows = true;
    return 0;
}

static int take(struct windows_request *request, int key)
{
    if (key == 'f')
        return format_parse_for_rows(optarg, &request->format);
    if (key == 'I')
        return take_interval(request, optarg);
    request->flashes |= key == 'l';
    return cli_options_take(&request->session, key, optarg);
}

static int finish(struct windows_request *request, char **rest)
{
    if (!*rest && !request->session.pids)
        return hpci_fail(EINVAL, "name a program; end the line with -- COMMAND, or give -p PID");
    if (!request->format && cli_output_is_picture(request->session.output))
        return hpci_fail(EINVAL, "windows draws no picture; end the name in .csv, .json or .txt");
    request->format = format_choose(request->format, request->session.output);
    return cli_options_finish(&request->session, rest);
}

int monster_windows(int argc, char **argv)
{
    static const struct option options[] = {
        {"pid", required_argument, NULL, 'p'},
        {"children", no_argument, NULL, CLI_OPTION_CHILDREN},
        {"duration", required_argument, NULL, 'd'},
        {"interval", required_argument, NULL, 'I'},
        {"flash", no_argument, NULL, 'l'},
        {"output", required_argument, NULL, 'o'},
        {"format", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static const struct cli_syntax syntax = {"monster windows", "+:hp:d:I:o:", options, NULL};
    struct windows_request request = {0};

    optind = 0;
    for (int64_t key; (key = or_die(cli_next_option(&syntax, argc, argv))) != 0;) {
        if (key == 'h') {
            fputs(help, stdout);
            return 0;
        }
        or_die(take(&request, (int)key));
    }
    or_die(finish(&request, argv + optind));
#ifdef HAVE_XCB_WINDOWS
    return windows_watch(&request);
#else
    die("this build lacks X11; rebuild with libxcb-res0-dev, libxcb-damage0-dev and "
        "libxcb-shape0-dev");
#endif
}
