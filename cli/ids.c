#include "cli/ids.h"

#include "base/procfs.h"
#include "base/text.h"
#include "cli/exit.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#define SEPARATORS ", \t\r\n"

bool cli_ids_are_numbers(const char *text)
{
    return !text[strspn(text, SEPARATORS "+-0123456789")];
}

static int parse_numbers(const char *option, const char *text, cli_id_list *ids)
{
    for (const char *rest = text + strspn(text, SEPARATORS); *rest;) {
        char *end;
        long id = strtol(rest, &end, 10);
        if (id <= 0 || id > INT_MAX || (*end && !strchr(SEPARATORS, *end)))
            return hpci_fail(EINVAL, "%s takes IDs such as 1234,5678, not '%s'; pgrep finds them",
                             option, text);
        if (HPCI_PUSH(ids, (int)id) < 0)
            return -ENOMEM;
        rest = end + strspn(end, SEPARATORS);
    }
    return 0;
}

static int check_not_empty(const char *option, const cli_id_list *ids)
{
    return ids->count ? 0
                      : hpci_fail(EINVAL, "%s was given no ID; is the program running?", option);
}

int cli_ids_parse_threads(const char *text, cli_id_list *ids)
{
    int result = parse_numbers("-t", text, ids);
    return result < 0 ? result : check_not_empty("-t", ids);
}

struct search {
    const char *name;
    cli_id_list *ids;
    struct hpci_nearest nearest;
};

/* The kernel cuts a name to 15 bytes, and a program may rename its main thread. */
static bool was_started_as(int pid, const char *name)
{
    char program[PATH_MAX];
    hpci_proc_read(hpci_proc_live_id(pid), 0, "cmdline", program, sizeof program);
    return strcmp(strchr(name, '/') ? program : hpci_base_name(program), name) == 0;
}

/* A script's first argument is its interpreter, so only the cut name tells of it. */
static bool has_name(int pid, const struct hpci_task_stat *stat, const char *name)
{
    const size_t kept = sizeof stat->name - 1;
    if (strcmp(stat->name, name) == 0 || was_started_as(pid, name))
        return true;
    if (strlen(name) <= kept || strncmp(stat->name, name, kept) != 0)
        return false;
    char arguments[PATH_MAX];
    const int size =
        hpci_proc_read(hpci_proc_live_id(pid), 0, "cmdline", arguments, sizeof arguments);
    for (int at = 0; at < size; at += (int)strlen(arguments + at) + 1)
        if (strcmp(hpci_base_name(arguments + at), name) == 0)
            return true;
    return false;
}

static int add_if_named(int pid, void *context)
{
    struct search *search = context;
    struct hpci_task_stat stat;
    if (pid == getpid() || hpci_proc_stat(pid, pid, &stat) < 0 || hpci_process_has_ended(&stat))
        return 0;
    if (has_name(pid, &stat, search->name))
        return HPCI_PUSH(search->ids, pid);
    hpci_nearest_offer(&search->nearest, stat.name);
    return 0;
}

static int add_named(const char *name, cli_id_list *ids)
{
    struct search search = {name, ids, {.wanted = name}};
    const size_t before = ids->count;
    const int result = hpci_proc_each(0, add_if_named, &search);
    if (result < 0)
        return hpci_fail(-result, "cannot look for '%s' in /proc: %s", name, strerror(-result));
    if (ids->count == before)
        return hpci_fail(
            EINVAL, "no process is called '%s'; -p takes IDs, or names as `ps -e` lists them%s",
            name, hpci_nearest_hint(&search.nearest));
    return 0;
}

int cli_ids_parse_processes(const char *text, cli_id_list *ids)
{
    char *const copy = must(strdup(text));
    int result = 0;
    for (char *rest = copy; rest && result == 0;) {
        const char *item = hpci_trim(strsep(&rest, ","));
        result = cli_ids_are_numbers(item) ? parse_numbers("-p", item, ids) : add_named(item, ids);
    }
    free(copy);
    return result < 0 ? result : check_not_empty("-p", ids);
}
