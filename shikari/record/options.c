#include "shikari/record/options.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/syntax.h"
#include "shikari/record/presets.h"

#include <string.h>

const char record_help[] =
    "  shikari record -- ./app              where ./app spends its time\n"
    "  shikari record -a -e cache-misses    which code here misses the cache\n"
    "  shikari record --preset waits -p 42  where process 42 is blocked\n"
    "\n"
    "Usage: shikari record [OPTIONS] TARGET\n" CLI_OPTIONS_HELP
    "  -o FILE                shikari.data; - is stdout; %h, %p, %r: host, PID, rank\n"
    "  -e EVENTS, -s SHORTCUT sample events (`monster list`), or those of -s ipc\n"
    "  -c PERIOD, -F HZ       a sample each PERIOD events, or HZ a second (1000)\n"
    "  --preset NAME          waits, allocations, files, calls, ...: --list-presets\n"
    "  --preset-file FILE     read more presets from FILE\n"
    "  --addresses; --leak-contents[=N]   keep data addresses; leaks' first N bytes\n"
    "  --simulate, --model M  take processor events from the simulator; needs no PMU\n"
    "  --thread-states; --no-regions   keep when threads run and wait; ignore regions\n"
    "  --jit; --classes LIST  name Java's, Node's, Python's code; count these classes\n"
    "  --window TIME          run without end, and keep the last TIME before a stop\n"
    "  --hang TIME            keep where a thread's heartbeats are over TIME apart\n"
    "  --stack-size BYTES, --buffer-size BYTES   a stack's copy (64k); a CPU's buffer\n"
    "  -q                     no progress and no summary\n";

enum {
    OPTION_PRESET = 256,
    OPTION_PRESET_FILE,
    OPTION_LIST_PRESETS,
    OPTION_ADDRESSES,
    OPTION_LEAK_CONTENTS,
    OPTION_SIMULATE,
    OPTION_MODEL,
    OPTION_THREAD_STATES,
    OPTION_NO_REGIONS,
    OPTION_JIT,
    OPTION_CLASSES,
    OPTION_WINDOW,
    OPTION_HANG,
    OPTION_STACK_SIZE,
    OPTION_BUFFER_SIZE,
};

enum {
    KIB = 1024,
    LARGEST_STACK = 65528,
    USUAL_LEAK_CONTENTS = 16,
    MOST_LEAK_CONTENTS = 1024,
};

static const struct option long_options[] = {
    CLI_LONG_OPTIONS,
    {"event", required_argument, NULL, 'e'},
    {"shortcut", required_argument, NULL, 's'},
    {"period", required_argument, NULL, 'c'},
    {"frequency", required_argument, NULL, 'F'},
    {"preset", required_argument, NULL, OPTION_PRESET},
    {"preset-file", required_argument, NULL, OPTION_PRESET_FILE},
    {"list-presets", no_argument, NULL, OPTION_LIST_PRESETS},
    {"addresses", no_argument, NULL, OPTION_ADDRESSES},
    {"leak-contents", optional_argument, NULL, OPTION_LEAK_CONTENTS},
    {"simulate", optional_argument, NULL, OPTION_SIMULATE},
    {"model", required_argument, NULL, OPTION_MODEL},
    {"thread-states", no_argument, NULL, OPTION_THREAD_STATES},
    {"no-regions", no_argument, NULL, OPTION_NO_REGIONS},
    {"jit", no_argument, NULL, OPTION_JIT},
    {"classes", required_argument, NULL, OPTION_CLASSES},
    {"window", required_argument, NULL, OPTION_WINDOW},
    {"hang", required_argument, NULL, OPTION_HANG},
    {"stack-size", required_argument, NULL, OPTION_STACK_SIZE},
    {"buffer-size", required_argument, NULL, OPTION_BUFFER_SIZE},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static const struct cli_habit habits[] = {
    {"-g", "whole stacks are always recorded"},
    {"--call-graph", "whole stacks are always recorded"},
    {0},
};

/* Buffers come in powers of two, so k and M do here. */
static int parse_size(const char *option, const char *text, size_t *size)
{
    char *unit = NULL;
    unsigned long long number = strtoull(text, &unit, 10);
    char letter = hpci_lower(*unit);
    size_t scale = letter == 'k' ? KIB : letter == 'm' ? KIB * KIB : letter == 'g' ? 1U << 30 : 1;

    unit += scale > 1;
    bool known_unit = !*unit || hpci_same_name(unit, "b") || hpci_same_name(unit, "ib");
    if (number == 0 || number > UINT32_MAX || !known_unit)
        return hpci_fail(EINVAL, "%s: '%s' is no size; give bytes, such as 16k or 8M", option,
                         text);
    *size = number * scale;
    return 0;
}

static int parse_leak_contents(const char *text, size_t *size)
{
    *size = USUAL_LEAK_CONTENTS;
    if (text && (parse_size("--leak-contents", text, size) < 0 || *size > MOST_LEAK_CONTENTS))
        return hpci_fail(EINVAL, "--leak-contents: '%s' is no number of bytes from 1 to %d", text,
                         MOST_LEAK_CONTENTS);
    return 0;
}

static int parse_time(const char *option, const char *text, uint64_t shortest, uint64_t *ns)
{
    int status = hpci_parse_duration(text, ns);

    if (status >= 0 && *ns < shortest)
        status = hpci_fail(EINVAL, "'%s' is too short; give %s or more", text,
                           hpci_format_duration((double)shortest).text);
    return status < 0 ? hpci_fail_context(status, "%s", option) : 0;
}

static int add_to_list(struct hpci_buffer *list, const char *option, const char *items)
{
    if (!*items)
        return hpci_fail(EINVAL, "%s: the list is empty; `monster list` shows the names", option);
    hpci_buffer_printf(list, "%s%s", list->size ? "," : "", items);
    return hpci_buffer_status(list);
}

static int take_value(struct record_options *options, int key, const char *value)
{
    switch (key) {
    case 'e':
        return add_to_list(&options->events, "-e", value);
    case 's':
        return add_to_list(&options->shortcuts, "-s", value);
    case 'c':
        return parse_period(value, &options->period);
    case 'F':
        return parse_frequency(value, &options->frequency);
    case OPTION_SIMULATE:
        return cli_simulation_parse(value, &options->simulation);
    case OPTION_LEAK_CONTENTS:
        return parse_leak_contents(value, &options->leak_contents);
    case OPTION_MODEL:
        options->model = value;
        return 0;
    case OPTION_CLASSES:
        return *value ? add_to_list(&options->classes, "--classes", value)
                      : hpci_fail(EINVAL, "--classes: the list is empty; give classes or packages");
    case OPTION_PRESET:
        options->preset = value;
        return 0;
    case OPTION_PRESET_FILE:
        options->presets_file = value;
        return 0;
    case OPTION_WINDOW:
        return parse_time("--window", value, HPCI_MILLISECOND, &options->window_ns);
    case OPTION_HANG:
        /* A thread sends at most one heartbeat a millisecond. */
        return parse_time("--hang", value, 2 * HPCI_MILLISECOND, &options->hang_ns);
    case OPTION_STACK_SIZE:
        return parse_size("--stack-size", value, &options->stack_bytes);
    case OPTION_BUFFER_SIZE:
        return parse_size("--buffer-size", value, &options->buffer_bytes);
    default:
        return cli_options_take(&options->shared, key, value);
    }
}

static int take(struct record_options *options, int key)
{
    if (key == OPTION_JIT)
        options->jit = true;
    else if (key == OPTION_ADDRESSES)
        options->addresses = true;
    else if (key == OPTION_THREAD_STATES)
        options->thread_states = true;
    else if (key == OPTION_NO_REGIONS)
        options->no_regions = true;
    else if (key == OPTION_LIST_PRESETS)
        options->list_presets = true;
    else if (key == 'q')
        options->quiet = true;
    else if (key == 'h')
        options->help = true;
    else
        return take_value(options, key, optarg);
    return 0;
}

bool record_options_name_target(const struct record_options *options)
{
    const struct cli_options *shared = &options->shared;

    return shared->pids || shared->tids || shared->cpus || shared->cgroup;
}

bool record_options_choose_cpus(const struct record_options *options)
{
    return options->shared.cpus && strcmp(options->shared.cpus, "all") != 0;
}

static int check(struct record_options *options)
{
    if (options->thread_states && record_options_choose_cpus(options))
        return hpci_fail(EINVAL,
                         "--thread-states must follow threads over all CPUs; use -a for -C");
    if (cli_output_is_picture(options->shared.output))
        return hpci_fail(EINVAL, "a recording is no picture; record first, and then run "
                                 "`shikari export -o FILE`");
    if (options->period && options->frequency)
        return hpci_fail(EINVAL, "-c and -F both set the rate; give one of them");
    if (options->jit && !options->shared.command && !options->shared.pids && !options->shared.tids)
        return hpci_fail(EINVAL, "--jit needs a command to start, or a JVM to attach to with -p");
    /* The kernel's limit is a few bytes short of the round number. */
    if (options->stack_bytes == 64 * (size_t)KIB)
        options->stack_bytes = LARGEST_STACK;
    return cli_simulation_check(options->simulation, options->model);
}

static int adapt_to_live(struct record_options *options, bool has_command)
{
    struct cli_options *shared = &options->shared;

    if (options->thread_states)
        return hpci_fail(EINVAL,
                         "a live view has no timeline; use `shikari record --thread-states`");
    if (options->hang_ns || shared->hotkey)
        return hpci_fail(EINVAL, "%s is only for `shikari record`; here the key z freezes the view",
                         shared->hotkey ? "--hotkey" : "--hang");
    if (cli_options_to_stdout(shared))
        return hpci_fail(EINVAL, "the key S saves to a file; give -o its name");
    if (!has_command && !record_options_name_target(options))
        shared->cpus = "all";
    shared->fills_terminal = options->quiet = options->no_regions = true;
    return 0;
}

static int parse(struct record_options *options, const char *command, int argc, char **argv)
{
    const struct cli_syntax syntax = {command, "+:" CLI_SHORT_OPTIONS "e:s:c:F:qh", long_options,
                                      habits};
    int status = 0;

    optind = 0;
    for (int key; status >= 0 && (key = cli_next_option(&syntax, argc, argv)) != 0;)
        status = key < 0 ? key : take(options, key);
    if (status < 0 || options->help || options->list_presets)
        return status;
    if (options->is_live)
        status = adapt_to_live(options, optind < argc);
    if (status >= 0)
        status = cli_options_finish(&options->shared, argv + optind);
    return status < 0 ? status : check(options);
}

int record_options_parse(struct record_options *options, int argc, char **argv)
{
    *options = (struct record_options){0};
    return parse(options, "shikari record", argc, argv);
}

int record_options_parse_live(struct record_options *options, int argc, char **argv)
{
    *options = (struct record_options){.is_live = true};
    return parse(options, "shikari top", argc, argv);
}

void record_options_free(struct record_options *options)
{
    hpci_buffer_free(&options->events);
    hpci_buffer_free(&options->shortcuts);
    hpci_buffer_free(&options->classes);
}
