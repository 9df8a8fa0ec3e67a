/* monster selftest: checks this machine's counters on work whose counts are known. */
#include "monster/selftest/selftest.h"

#include "base/file.h"
#include "cli/exit.h"
#include "cli/output.h"
#include "cli/syntax.h"
#include "monster/commands/commands.h"
#include "monster/output/stream.h"

#include <errno.h>
#include <unistd.h>

static const char help[] =
    "  monster selftest\n"
    "  sudo monster selftest --save-fixture my-cpu.machine\n"
    "\n"
    "Usage: monster selftest [OPTIONS]\n"
    "\n"
    "Counts small workloads whose counts are known, and gives a verdict on each\n"
    "shortcut. The exit status is 1 if one is wrong, and 125 if none was checked.\n"
    "\n"
    "  --simulate            check the simulator instead of the processor\n"
    "  --shortcut-file FILE  read more shortcuts\n"
    "  --save-fixture FILE   also save the machine's description, for a bug report\n"
    "  --format table|csv|json\n";

static void save_fixture(const char *path, const struct hpc_machine *machine)
{
    struct hpci_buffer script = {0};
    const int fd = (int)or_die(cli_output_open(path));

    selftest_write_fixture(&script, machine);
    or_die(hpci_buffer_status(&script));
    /* A pipe or a device cannot be emptied, and need not be. */
    if (ftruncate(fd, 0) < 0 && errno != EINVAL)
        or_die(hpci_fail_errno("cannot empty %s", path));
    or_die(hpci_write_all(fd, path, script.data, script.size));
    close(fd);
    hpci_buffer_free(&script);
}

static int run_and_report(struct selftest *test, enum format format, const char *fixture)
{
    if (!(test->machine = hpc_machine_describe()))
        die_with_last_error();
    if (fixture)
        save_fixture(fixture, test->machine);
    selftest_report_machine(test, format);
    selftest_run(test);
    const int status = selftest_report(test, format);
    selftest_free(test);
    hpc_machine_free(test->machine);
    return status;
}

int monster_selftest(int argc, char **argv)
{
    static const struct option options[] = {
        {"simulate", no_argument, NULL, 'm'},
        {"shortcut-file", required_argument, NULL, 's'},
        {"save-fixture", required_argument, NULL, 'x'},
        {"format", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static const struct cli_syntax syntax = {"monster selftest", ":h", options, NULL};
    struct selftest test = {0};
    enum format format = FORMAT_TABLE;
    const char *fixture = NULL;

    optind = 0;
    for (int64_t key; (key = or_die(cli_next_option(&syntax, argc, argv))) != 0;) {
        if (key == 'h') {
            fputs(help, stdout);
            return 0;
        }
        test.simulates |= key == 'm';
        if (key == 's')
            test.shortcut_file = optarg;
        if (key == 'x')
            fixture = optarg;
        if (key == 'f')
            or_die(format_parse_for_rows(optarg, &format));
    }
    if (optind < argc)
        die("selftest takes no argument, but was given '%s'", argv[optind]);
    return run_and_report(&test, format, fixture);
}
