/* shikari size: checks the command line, and passes it on to report, export or compare, which then
 * read binaries in place of recordings. */
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/commands/commands.h"
#include "shikari/read/views/reading.h"
#include "shikari/store/sizes.h"

#include <string.h>

static const char help[] =
    "  shikari size ./app                 its largest sections, files and functions\n"
    "  shikari size ./app --by file       the bytes of each source file\n"
    "  shikari size ./app -o size.html    a page to explore\n"
    "  shikari size old/app new/app       what grew between two builds\n"
    "\n"
    "Usage: shikari size FILE [NEW] [-o FILE] [OPTIONS]\n"
    "Shows where the bytes of a program, library, object file or archive go.\n"
    "  --by GROUP       function (with variables), file, section, kind (text, data\n"
    "                   or bss), or library (each member of an archive)\n"
    "  --view VIEW      flat, or tree: section, source file, function\n"
    "  --weight NAME    bytes (what is loaded), or file-bytes (all of the file)\n"
    "  --where section=NAME, --where kind=NAME, --where file=PATH; * is a wildcard\n"
    "  -n, --limit N    at most N rows; 0 shows all\n"
    "  --threshold PCT  leave out rows, or changes, below PCT percent\n"
    "  --fail-above [NAME=]PCT\n"
    "                   exit 1 if NEW, or NAME in it, grew by more than PCT percent\n"
    "  --format FORMAT  table, csv, json; or html, svg, folded, pprof, callgrind\n"
    "  --debug-dir DIR  where the debug file of a stripped binary is\n";

enum {
    OPTION_BY = 256,
    OPTION_VIEW,
    OPTION_THRESHOLD,
    OPTION_FAIL_ABOVE,
    OPTION_FORMAT,
};

static const struct option options[] = {
    {"by", required_argument, NULL, OPTION_BY},
    {"view", required_argument, NULL, OPTION_VIEW},
    {"limit", required_argument, NULL, 'n'},
    {"threshold", required_argument, NULL, OPTION_THRESHOLD},
    {"fail-above", required_argument, NULL, OPTION_FAIL_ABOVE},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {0},
};

struct request {
    const char *format;
    bool has_group, has_view, has_bounds, has_limit, wants_tree;
};

static bool is_one_of(const char *name, const char *const *names)
{
    while (*names && !hpci_same_name(name, *names))
        names++;
    return *names;
}

static int take_option(void *context, int code, const char *argument)
{
    static const char *const groups[] = {"function",       DETAIL_SOURCE_FILE, DETAIL_SECTION,
                                         DETAIL_SIZE_KIND, "library",          NULL};
    static const char *const formats[] = {"table",  "csv",   "json",      "html", "svg",
                                          "folded", "pprof", "callgrind", NULL};
    struct request *request = context;

    if (code == OPTION_BY && !is_one_of(argument, groups))
        return hpci_fail(
            EINVAL, "cannot group sizes by \"%s\"; use function, file, section, kind or library",
            argument);
    if (code == OPTION_VIEW && !is_one_of(argument, (const char *const[]){"flat", "tree", NULL}))
        return hpci_fail(EINVAL, "sizes have no view \"%s\"; use flat or tree", argument);
    if (code == OPTION_FORMAT && !is_one_of(argument, formats))
        return hpci_fail(EINVAL,
                         "sizes have no format \"%s\"; use table, csv, json, html, svg, folded, "
                         "pprof or callgrind",
                         argument);
    if (code == OPTION_FORMAT)
        request->format = argument;
    if (code == OPTION_VIEW)
        request->wants_tree = hpci_same_name(argument, "tree");
    request->has_group |= code == OPTION_BY;
    request->has_view |= code == OPTION_VIEW;
    request->has_bounds |= code == 'n' || code == OPTION_THRESHOLD;
    request->has_limit |= code == OPTION_FAIL_ABOVE;
    return 0;
}

static bool is_page(const struct request *request, const char *output)
{
    const char *format = export_format_name(request->format, output);

    return format && strcmp(format, "html") == 0;
}

/* A name that ends in .json means the rows, and not the Firefox Profiler's format. */
static bool is_export(const struct request *request, const char *output)
{
    const char *format = export_format_name(request->format, output);

    return format && strcmp(format, "firefox") != 0;
}

static int check(const struct request *request, const struct reading *reading)
{
    const bool compares = reading->operand_count == 2;
    const bool exports = is_export(request, reading->output);

    if (!reading->operand_count)
        return hpci_fail(EINVAL, "size needs a binary: `shikari size ./app`");
    if (request->has_limit && !compares)
        return hpci_fail(EINVAL, "--fail-above needs two builds: `shikari size OLD NEW`");
    if (compares && (request->has_view || (exports && !is_page(request, reading->output))))
        return hpci_fail(EINVAL, "two builds are compared as table, csv, json or html, and with "
                                 "no --view");
    if (exports && (request->has_group || request->has_view || request->has_bounds))
        return hpci_fail(EINVAL, "an export holds every section, file and function; leave out "
                                 "--by, --view, -n and --threshold");
    if (request->wants_tree && request->has_group)
        return hpci_fail(EINVAL, "the tree has sections, files and functions; leave out --by");
    return 0;
}

int shikari_size(int argc, char **argv)
{
    struct request request = {0};
    const struct reading_command command = {.name = "size",
                                            .help = help,
                                            .short_options = "n:",
                                            .options = options,
                                            .take_option = take_option,
                                            .context = &request,
                                            .max_operands = 2,
                                            .does_not_mine = true};
    struct reading reading;
    int status = reading_parse(&reading, &command, argc, argv);

    if (status != READING_GO_ON)
        return status;
    or_die(reading_take_only_operands(&reading));
    or_die(check(&request, &reading));
    if (reading.operand_count == 2)
        return shikari_compare(argc, argv);
    return (is_export(&request, reading.output) ? shikari_export : shikari_report)(argc, argv);
}
