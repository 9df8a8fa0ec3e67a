/* The command line of a command that reads recordings. */
#include "base/text.h"
#include "cli/exit.h"
#include "cli/syntax.h"
#include "shikari/read/views/reading.h"
#include "shikari/store/accesses.h"

#include <hpc/common.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_WEIGHT = 1000,
    OPTION_AT,
    OPTION_DEBUG_DIR,
    OPTION_SYSROOT,
    OPTION_DEBUGINFOD,
    OPTION_JIT_NAMES,
    OPTION_BY,
    OPTION_FIRST_STEP,
};

static const struct option shared_options[] = {
    {"input", required_argument, NULL, 'i'},
    {"output", required_argument, NULL, 'o'},
    {"help", no_argument, NULL, 'h'},
    {"weight", required_argument, NULL, OPTION_WEIGHT},
    {"at", required_argument, NULL, OPTION_AT},
    {"debug-dir", required_argument, NULL, OPTION_DEBUG_DIR},
    {"sysroot", required_argument, NULL, OPTION_SYSROOT},
    {"debuginfod", no_argument, NULL, OPTION_DEBUGINFOD},
    {"jit-names", no_argument, NULL, OPTION_JIT_NAMES},
    {0},
};

static const struct cli_habit habits[] = {
    {"--tree", "`shikari report --view tree` shows the call tree"},
    {"--children", "every row shows both self and total"},
    {"--stdio", "`shikari report` always prints text"},
    {"--from", "--time FROM-TO chooses the samples"},
    {"--to", "--time FROM-TO chooses the samples"},
    {0},
};

static const char default_input[] = "shikari.data";

static const char shared_help[] =
    "Also -i FILE, --weight NAME, --process NAME|PID, --focus FUNCTION,\n"
    "--charge-library LIB, --flatten-library LIB and more: `shikari help mining`.\n";

const char reading_mining_help[] =
    "  shikari report --focus parse --charge-system --view tree\n"
    "  shikari export --process nginx --time 2s-3s --format svg -o flames.svg\n"
    "\n"
    "All reading commands but merge apply these, in order. Names may be patterns.\n"
    "  --charge FUNCTION, --charge-library LIB  give its cost to its callers\n"
    "  --charge-system, --charge-no-debug       the same for system libraries, for\n"
    "  --charge-inlined, --charge-native        code without lines, for inlined code,\n"
    "                                           for all but Java, Node and Python\n"
    "  --flatten-library LIB                    keep only its entry points\n"
    "  --focus FUNCTION, --focus-library LIB    keep the stacks in it, rooted there\n"
    "  --keep FUNCTION, --drop FUNCTION         keep or drop the stacks that hold it\n"
    "  --collapse-recursion                     each function once in a stack\n"
    "  --trim PERCENT, --fold-chains            fold light or pass-through calls\n"
    "  --process NAME|PID, --thread NAME|TID, --cpu LIST, --host NAME, --rank LIST\n"
    "  --time 1s-2s, --since MARK, --until MARK, --label NAME, --where DETAIL=VALUE\n"
    "  --region NAME                            keep what ran in it, nested or not\n"
    "  --at MARK|TIME                           the heap's live weights at that time\n"
    "\n"
    "  -i FILE        the recording (shikari.data); - is standard input\n"
    "                 perf.data, pprof profiles and folded stacks are read too\n"
    "  --weight NAME  what to add up; `report --view info` lists the weights\n"
    "  --jit-names    name generated code as tables do, in CSV, JSON and exports too\n"
    "  --debug-dir DIR, --sysroot DIR, --debuginfod  look there for missing names\n";

static struct option *all_options(const struct reading_command *command)
{
    HPCI_ARRAY(struct option) options = {0};
    for (const struct option *option = command->options; option && option->name; option++)
        or_die(HPCI_PUSH(&options, *option));
    for (const struct option *option = shared_options; option->name; option++)
        or_die(HPCI_PUSH(&options, *option));
    if (command->shows_formulas)
        or_die(HPCI_PUSH(&options, (struct option){"shortcut", required_argument, NULL, 's'}));
    if (command->shows_objects)
        or_die(HPCI_PUSH(&options, (struct option){"by", required_argument, NULL, OPTION_BY}));
    for (enum step_kind kind = 0; kind < STEP_KIND_COUNT; kind++)
        or_die(HPCI_PUSH(&options,
                         (struct option){mining_step_name(kind), mining_step_takes_argument(kind),
                                         NULL, OPTION_FIRST_STEP + (int)kind}));
    or_die(HPCI_PUSH(&options, (struct option){0}));
    return options.items;
}

static int take_formulas(struct mining *mining, const char *list)
{
    if (mining->formula_count == FORMULAS_MAX_COLUMNS)
        return hpci_fail(E2BIG, "-s is given more than %d times", FORMULAS_MAX_COLUMNS);
    mining->formulas[mining->formula_count++] = list;
    return 0;
}

static int take_moment(struct reading *reading, const struct reading_command *command)
{
    struct mining *mining = &reading->mining;
    if (mining->moment_count == (command->max_operands < 2 ? 1 : HPCI_COUNT_OF(mining->moments)))
        return hpci_fail(EINVAL, "--at names one moment of each recording; for the change between "
                                 "two, use `shikari compare FILE FILE --at A --at B`");
    mining->moments[mining->moment_count++] = optarg;
    return 0;
}

static int take_group(struct reading *reading, const char *name)
{
    reading->ending = hpci_same_name(name, DETAIL_OBJECT) ? DETAIL_OBJECT : NULL;
    if (reading->ending || hpci_same_name(name, "function"))
        return 0;
    return hpci_fail(EINVAL,
                     "%s takes --by object or function; `shikari report` has the other groups",
                     reading->command);
}

static int take_option(struct reading *reading, const struct reading_command *command, int code)
{
    if (code >= OPTION_FIRST_STEP)
        return mining_add(&reading->mining, code - OPTION_FIRST_STEP, optarg);
    if (code == 's' && command->shows_formulas)
        return take_formulas(&reading->mining, optarg);
    if (code == OPTION_BY)
        return take_group(reading, optarg);
    if (code == OPTION_AT)
        return take_moment(reading, command);
    if (code == 'i')
        reading->input = optarg;
    else if (code == 'o')
        reading->output = optarg;
    else if (code == OPTION_WEIGHT)
        reading->mining.weight = optarg;
    else if (code == OPTION_DEBUG_DIR)
        reading->names.debug_dir = optarg;
    else if (code == OPTION_SYSROOT)
        reading->names.sysroot = optarg;
    else if (code == OPTION_DEBUGINFOD)
        reading->names.debuginfod = true;
    else if (code == OPTION_JIT_NAMES)
        reading->uses_jit_names = true;
    else
        return command->take_option(command->context, code, optarg);
    return 0;
}

/* Where a function's name may stand too, a recording is known by its file. */
static bool names_recording(const char *word)
{
    static const char *const parts[] = {".data", ".folded", ".collapsed", "prof",
                                        ".pb",   ".gz",     ".txt"};
    bool looks_like_one = false;
    for (size_t i = 0; i < HPCI_COUNT_OF(parts); i++)
        looks_like_one |= strchr(word, '.') && strstr(word, parts[i]);
    return looks_like_one && access(word, F_OK) == 0;
}

static int take_operands(struct reading *reading, const struct reading_command *command, int count,
                         char **words)
{
    bool is_input = count > command->max_operands ||
                    (command->max_operands == 1 && count == 1 && names_recording(words[0]));
    bool takes_one = command->max_operands < 2 && reading->input == default_input;
    if (takes_one && is_input) {
        reading->input = *words++;
        count--;
    }
    reading->operands = words;
    reading->operand_count = count;
    if (count <= command->max_operands)
        return 0;
    const char *extra = words[command->max_operands];
    if (command->max_operands < 2 && names_recording(extra))
        return hpci_fail(EINVAL, "%s reads one recording; `shikari merge` adds several together",
                         command->name);
    return hpci_fail(EINVAL, "\"%s\" is one word too many; see `shikari %s --help`", extra,
                     command->name);
}

/* Returns 1 after --help. */
static int take_options(struct reading *reading, const struct reading_command *command,
                        const struct option *options, int argc, char **argv)
{
    char name[32], letters[128];
    snprintf(name, sizeof name, "shikari %s", command->name);
    snprintf(letters, sizeof letters, ":i:o:h%s%s", command->shows_formulas ? "s:" : "",
             command->short_options ? command->short_options : "");
    const struct cli_syntax syntax = {name, letters, options, habits};
    optind = 0;
    for (int code; (code = cli_next_option(&syntax, argc, argv)) != 0;) {
        if (code == 'h')
            return 1;
        int error = code < 0 ? code : take_option(reading, command, code);
        if (error < 0)
            return error;
    }
    return take_operands(reading, command, argc - optind, argv + optind);
}

int reading_parse(struct reading *reading, const struct reading_command *command, int argc,
                  char **argv)
{
    *reading = (struct reading){.command = command->name, .input = default_input};
    reading->mining.side_by_side = command->shows_formulas;
    reading->names.of_sizes = hpci_same_name(argv[0], "size");
    struct option *options = all_options(command);
    int result = take_options(reading, command, options, argc, argv);
    free(options);
    if (result < 0) {
        say("%s", hpc_last_error());
        return EXIT_TOOL_FAILED;
    }
    if (!result)
        return READING_GO_ON;
    printf("%s%s", command->help, command->does_not_mine ? "" : shared_help);
    return finish_stdout(EXIT_SUCCESS);
}

int reading_take_only_operands(struct reading *reading)
{
    if (reading->input != default_input)
        return hpci_fail(EINVAL, "%s takes no -i; list the files after it", reading->command);
    reading->input = "";
    return 0;
}
