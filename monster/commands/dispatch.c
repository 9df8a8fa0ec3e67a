#include "monster/commands/commands.h"

#include <hpc/common.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/exit.h"
#include "cli/syntax.h"

static const struct command {
    const char *name;
    int (*main)(int argc, char **argv);
} commands[] = {
    {"run", monster_run},           {"show", monster_show},     {"compare", monster_compare},
    {"ctl", monster_ctl},           {"list", monster_list},     {"info", monster_info},
    {"selftest", monster_selftest}, {"import", monster_import}, {"registers", monster_registers},
    {"windows", monster_windows},
};

static const struct cli_habit habits[] = {
    {"record", "`shikari record` samples a program"},
    {"report", "`monster show` reads a saved run, and `shikari report` a recording"},
    {"stat", "`monster -- COMMAND` counts"},
    {0},
};

/* A first word that is no command of monster's is taken for a program, so a typo ends here. */
static void suggest_command(const char *name)
{
    const char *advice = cli_habit_advice(habits, name);
    struct hpci_nearest nearest = {.wanted = name};

    for (size_t i = 0; i < HPCI_COUNT_OF(commands); i++)
        hpci_nearest_offer(&nearest, commands[i].name);
    if (advice)
        say("%s is not a command of monster either; %s", name, advice);
    else if (nearest.count)
        say("%s is not a command of monster either%s", name, hpci_nearest_hint(&nearest));
}

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < HPCI_COUNT_OF(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];
    return NULL;
}

int monster_dispatch(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    const struct command *command = find_command(name);

    if (strcmp(name, "--version") == 0) {
        printf("monster %s\n", hpc_version());
        return 0;
    }
    if (strcmp(name, "help") == 0) {
        const struct command *topic = argc > 2 ? find_command(argv[2]) : NULL;
        char *words[] = {argv[0], (char[]){"--help"}, NULL};

        return topic ? topic->main(2, words) : monster_run(2, words);
    }
    if (command)
        return command->main(argc - 1, argv + 1);

    const int status = monster_run(argc, argv);

    if (status == EXIT_NOT_FOUND && *name != '-' && !strchr(name, '/'))
        suggest_command(name);
    return status;
}
