#include "base/text.h"
#include "cli/exit.h"
#include "cli/syntax.h"
#include "shikari/commands/commands.h"
#include "shikari/read/views/reading.h"

#include <hpc/common.h>
#include <stdlib.h>
#include <string.h>

static const char examples[] =
    "  shikari record -- ./app input         profile a command\n"
    "  shikari record -a -e cache-misses     the whole machine, on any event\n"
    "  shikari report --view tree            see where the cost went\n"
    "  shikari annotate hot_function         down to the line and the instruction\n"
    "  shikari report perf.data              also reads pprof and folded stacks\n"
    "\n"
    "Usage: shikari COMMAND [OPTIONS]\n";

struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
};

/* In the order of the help. */
static const struct command commands[] = {
    {"record", shikari_record, "sample a command, running processes or the whole machine"},
    {"report", shikari_report, "show where the cost went: functions, lines, call trees"},
    {"annotate", shikari_annotate, "show the cost of each line and instruction of a function"},
    {"browse", shikari_browse, "walk through a recording in the terminal"},
    {"top", shikari_top, "watch a live profile in the terminal"},
    {"export", shikari_export, "write a flame graph, an HTML report, pprof and other formats"},
    {"compare", shikari_compare, "show what changed between two recordings"},
    {"merge", shikari_merge, "add recordings together, from several runs, hosts or ranks"},
    {"size", shikari_size, "show where a binary's bytes go, or compare two builds"},
    {"trace", shikari_trace, "print the instructions that a command executes, in order"},
    {NULL, NULL, NULL},
};

static const struct cli_habit habits[] = {
    {"list", "`monster list` lists the events"},
    {"info", "`monster info` says what can be measured here"},
    {"ctl", "`monster ctl` starts and stops both tools"},
    {"stat", "monster shows counts"},
    {"diff", "`shikari compare` shows what changed"},
    {0},
};

static void print_help(FILE *out)
{
    fputs(examples, out);
    for (const struct command *command = commands; command->name; command++)
        fprintf(out, "  %-9s %s\n", command->name, command->summary);
    fputs("\nMore: `shikari COMMAND --help`, `shikari help mining`, `man shikari`.\n", out);
}

static const struct command *find_command(const char *name)
{
    struct hpci_nearest nearest = {.wanted = name};
    for (const struct command *command = commands; command->name; command++) {
        if (hpci_same_name(name, command->name))
            return command;
        hpci_nearest_offer(&nearest, command->name);
    }
    const char *advice = cli_habit_advice(habits, name);
    if (advice)
        die("there is no command \"%s\"; %s", name, advice);
    const char *hint = hpci_nearest_hint(&nearest);
    die("there is no command \"%s\"%s", name,
        *hint ? hint : "; to profile a program use `shikari record -- PROGRAM`, or see --help");
}

static int help_on(char *topic)
{
    char flag[] = "--help";
    if (!topic)
        print_help(stdout);
    else if (hpci_same_name(topic, "mining"))
        fputs(reading_mining_help, stdout);
    else
        return find_command(topic)->run(2, (char *[]){topic, flag, NULL});
    return finish_stdout(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
    reserve_standard_descriptors();
    if (argc < 2) {
        print_help(stderr);
        return EXIT_TOOL_FAILED;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
        return help_on(argv[2]);
    if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")) {
        printf("shikari %s\n", hpc_version());
        return finish_stdout(EXIT_SUCCESS);
    }
    return find_command(argv[1])->run(argc - 1, argv + 1);
}
