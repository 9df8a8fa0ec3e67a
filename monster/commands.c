#include "monster/commands.h"

#include <hpc/common.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"

static const struct command {
    const char *name;
    int (*main)(int argc, char **argv);
} commands[] = {
    {"run", monster_run},
    {"show", monster_show},
    {"compare", monster_compare},
    {"ctl", monster_ctl},
    {"list", monster_list},
    {"info", monster_info},
};

int monster_dispatch(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";

    if (strcmp(name, "--version") == 0) {
        printf("monster %s\n", hpc_version());
        return 0;
    }
    for (size_t i = 0; i < HPCI_COUNT_OF(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return commands[i].main(argc - 1, argv + 1);
    return monster_run(argc, argv);
}
