#include "cli/options.h"

#include "base/array.h"
#include "base/file.h"
#include "base/number.h"
#include "cli/key_name.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

typedef HPCI_ARRAY(int) id_list;

/* Spaces and newlines separate too, as pidof and pgrep print them. */
static int parse_ids(const char *option, const char *text, id_list *ids)
{
    static const char separators[] = ", \t\r\n";
    for (const char *rest = text + strspn(text, separators); *rest;) {
        char *end;
        long id = strtol(rest, &end, 10);
        if (id <= 0 || id > INT_MAX || (*end && !strchr(separators, *end)))
            return hpci_fail(EINVAL, "%s takes IDs such as 1234,5678, not '%s'; pgrep finds them",
                             option, text);
        if (HPCI_PUSH(ids, (int)id) < 0)
            return -ENOMEM;
        rest = end + strspn(end, separators);
    }
    return ids->count ? 0
                      : hpci_fail(EINVAL, "%s was given no ID; is the program running?", option);
}

static int take_once(const char **field, const char *option, const char *argument)
{
    if (*field)
        return hpci_fail(EINVAL, "%s was given twice; give it once%s", option,
                         option[1] == 'G' ? "" : ", with commas between its values");
    *field = argument;
    return 0;
}

static int take_time(uint64_t *field, const char *option, const char *argument)
{
    int result = hpci_parse_duration(argument, field);
    return result < 0 ? hpci_fail_context(result, "%s", option) : 0;
}

static int take_duration(struct cli_options *options, const char *argument)
{
    int result = take_time(&options->duration_ns, "-d", argument);
    if (result == 0 && options->duration_ns == 0)
        return hpci_fail(EINVAL, "-d must be above zero; leave it out to measure without a limit");
    return result;
}

static int take_output(struct cli_options *options, const char *argument)
{
    options->output = argument;
    return *argument ? 0 : hpci_fail(EINVAL, "-o was given nothing; name a file, or - for stdout");
}

static int take_global_key(struct cli_options *options, const char *argument)
{
    struct cli_key key;
    options->global_key = argument;
    options->hotkey = options->paused = true;
    return cli_key_parse(argument, &key);
}

int cli_options_take(struct cli_options *options, int key, const char *argument)
{
    int result = 0;
    switch (key) {
    case 'p':
        result = take_once(&options->pids, "-p", argument);
        break;
    case 't':
        result = take_once(&options->tids, "-t", argument);
        break;
    case 'a':
        options->cpus = options->cpus ? options->cpus : "all";
        break;
    case 'C':
        if (options->cpus && strcmp(options->cpus, "all") == 0)
            options->cpus = NULL; /* -a -C LIST means the list, as in perf */
        result = take_once(&options->cpus, "-C", argument);
        break;
    case 'G':
        result = take_once(&options->cgroup, "-G", argument);
        break;
    case 'd':
        result = take_duration(options, argument);
        break;
    case 'o':
        result = take_output(options, argument);
        break;
    case CLI_OPTION_DELAY:
        result = take_time(&options->delay_ns, "--delay", argument);
        break;
    case CLI_OPTION_PAUSED:
        options->paused = true;
        break;
    case CLI_OPTION_HOTKEY:
        options->hotkey = options->paused = true;
        break;
    case CLI_OPTION_GLOBAL_KEY:
        result = take_global_key(options, argument);
        break;
    case CLI_OPTION_ALLOW_USER:
        options->remote_user = argument;
        break;
    default:
        return 0;
    }
    return result < 0 ? result : 1;
}

int cli_options_finish(struct cli_options *options, char *const *rest)
{
    options->command = rest && rest[0] ? (const char *const *)rest : NULL;
    int kinds = !!options->pids + !!options->tids + (options->cpus || options->cgroup);
    if (kinds > 1)
        return hpci_fail(EINVAL, "-p, -t and -a, -C or -G name different targets; choose one");
    if (kinds == 0 && !options->command)
        return hpci_fail(EINVAL, "nothing to measure; end the line with -- COMMAND, or give "
                                 "-p PID, -t TID, -a, -C CPUS or -G CGROUP");
    return 0;
}

bool cli_options_to_stdout(const struct cli_options *options)
{
    return options->output && strcmp(options->output, "-") == 0;
}

hpc_target *cli_options_open_target(const struct cli_options *options,
                                    const char *const *environment)
{
    id_list pids = {0};
    id_list tids = {0};
    hpc_target *target = NULL;
    /* The keys are ours, so the command must not read them. A pipe or a file stays its own. */
    int input =
        options->hotkey && isatty(STDIN_FILENO) ? open("/dev/null", O_RDONLY | O_CLOEXEC) : -1;
    if ((!options->pids || parse_ids("-p", options->pids, &pids) == 0) &&
        (!options->tids || parse_ids("-t", options->tids, &tids) == 0))
        target = hpc_target_open(&(struct hpc_target_opts){
            .size = sizeof(struct hpc_target_opts),
            .command = options->command,
            .environment = environment,
            .pids = pids.items,
            .pid_count = pids.count,
            .tids = tids.items,
            .tid_count = tids.count,
            .cpus = options->cpus,
            .cgroup = options->cgroup,
            .stdin_fd = input < 0 ? 0 : input,
            .stdout_fd = cli_options_to_stdout(options) ? STDERR_FILENO : 0,
        });
    hpci_close(&input);
    HPCI_ARRAY_FREE(&pids);
    HPCI_ARRAY_FREE(&tids);
    return target;
}
