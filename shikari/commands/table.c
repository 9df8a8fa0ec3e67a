#include "shikari/commands/table.h"

#include "shikari/annotate/command.h"
#include "shikari/browse/browse.h"
#include "shikari/commands/record.h"
#include "shikari/export/export.h"
#include "shikari/views/commands.h"

#include <stddef.h>

const struct command commands[] = {
    {"record", shikari_record, "sample a command, running processes or the whole machine"},
    {"report", shikari_report, "show where the cost went: functions, lines, call trees"},
    {"annotate", shikari_annotate, "show the cost of each line and instruction of a function"},
    {"browse", shikari_browse, "walk through a recording in the terminal"},
    {"export", shikari_export, "write a flame graph, an HTML report, pprof and other formats"},
    {"compare", shikari_compare, "show what changed between two recordings"},
    {"merge", shikari_merge, "add recordings together, from several runs, hosts or ranks"},
    {NULL, NULL, NULL},
};
