#include <locale.h>

#include "cli/exit.h"
#include "monster/commands.h"

int main(int argc, char **argv)
{
    /* Only the character set is taken from the locale: numbers are the same everywhere. */
    setlocale(LC_CTYPE, "");
    return finish_stdout(monster_dispatch(argc, argv));
}
