#include "shikari/commands/table.h"

#include "shikari/views/commands.h"

#include <stddef.h>

const struct command commands[] = {
    {"report", shikari_report, "show where the cost went: functions, lines, call trees"},
    {"compare", shikari_compare, "show what changed between two recordings"},
    {"merge", shikari_merge, "add recordings together, from several runs, hosts or ranks"},
    {NULL, NULL, NULL},
};
