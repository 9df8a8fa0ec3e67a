#include "monster/commands.h"

#include <hpc/common.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/exit.h"

static const struct command {
    const char *name;
    int (*main)(int argc, char **argv);
} commands[] = {
    {"run", monster_run}, {"show", monster_show}, {"compare", monster_compare},
    {"ctl", monster_ctl}, {"list", monster_list}, {"info", monster_info},
};

/* A first word that is no command of monster's is taken for a program, so a typo ends here. */
static void suggest_command(const char *name)
{
    struct hpci_nearest nearest = {.wanted = name};

    for (size_t i = 0; i < HPCI_COUNT_OF(commands); i++)
        hpci_nearest_offer(&nearest, commands[i].name);
    if (nearest.count)
        say("%s is not a command of monster either%s", name, hpci_nearest_hint(&nearest));
}

int monster_dispatch(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";

    if (strcmp(name, "--version") == 0) {
        printf("monster %s\n", hpc_version());
        return 0;
    }
    if (argc == 2 && strcmp(name, "help") == 0)
        return monster_run(argc, (char *[]){argv[0], (char[]){"--help"}, NULL});
    for (size_t i = 0; i < HPCI_COUNT_OF(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return commands[i].main(argc - 1, argv + 1);

    const int status = monster_run(argc, argv);

    if (status == EXIT_NOT_FOUND && *name != '-' && !strchr(name, '/'))
        suggest_command(name);
    return status;
}
