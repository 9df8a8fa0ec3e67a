#include "cli/exit.h"
#include "monster/commands.h"

int monster_run(int argc, char **argv)
{
    die("no command is called '%s'", argc > 1 ? argv[1] : "");
}
