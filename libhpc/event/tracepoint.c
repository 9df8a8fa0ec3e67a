#include "event/tracepoint.h"

#include "base/error.h"
#include "base/text.h"
#include "event/encodings.h"
#include "event/spelling.h"
#include "machine/privilege.h"

#include <stdio.h>
#include <string.h>

enum {
    NAME_SIZE = 256,
    FORMAT_SIZE = 64 * 1024,
};

bool hpci_is_tracepoint_name(const char *head)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    const size_t system = strspn(head, letters);

    if (!system || head[system] != ':')
        return false;
    const size_t name = strspn(head + system + 1, letters);
    return name && !head[system + 1 + name] && system + name + 1 < NAME_SIZE;
}

/* Returns the ID, or a negative errno. `path` starts as NAME_SIZE zeroes. */
static long long read_id(const char *tracefs, const char *head, bool fold_case, char *path)
{
    char id[32];

    for (size_t i = 0; head[i]; i++)
        path[i] = (char)(head[i] == ':' ? '/' : fold_case ? hpci_lower(head[i]) : head[i]);
    const int status = hpci_sysfs_read(id, sizeof id, "%s/events/%s/id", tracefs, path);
    return status < 0 ? status : strtoll(id, NULL, 10);
}

int hpci_tracepoint_resolve(struct hpci_event *event, const char *head)
{
    if (!hpci_is_tracepoint_name(head))
        return HPCI_NOT_MINE;
    const char *const tracefs = hpci_tracefs();
    if (!tracefs)
        return -errno;
    char path[NAME_SIZE] = "";
    long long id = read_id(tracefs, head, false, path);
    if (id == -ENOENT)
        id = read_id(tracefs, head, true, path);
    if (id == -EACCES)
        return hpci_fail(EACCES, "this user may not read the tracepoints in %s; use sudo", tracefs);
    if (id < 0)
        return HPCI_NOT_MINE;
    event->tracepoint = strdup(path);
    if (!event->tracepoint)
        return hpci_fail_memory();
    return hpci_event_add_encoding(event, NULL, PERF_TYPE_TRACEPOINT, id) ? 0 : -ENOMEM;
}

char *hpci_tracepoint_format(const struct hpci_event *event)
{
    const char *const tracefs = event->tracepoint ? hpci_tracefs() : NULL;
    char *format = tracefs ? malloc(FORMAT_SIZE) : NULL;

    if (format &&
        hpci_sysfs_read(format, FORMAT_SIZE, "%s/events/%s/format", tracefs, event->tracepoint) > 0)
        return format;
    free(format);
    return NULL;
}

static void visit_system(const char *tracefs, const char *system,
                         const struct hpci_visitor *visitor)
{
    struct hpci_names names;
    char name[2 * NAME_SIZE];

    hpci_sysfs_list(&names, "%s/events/%s", tracefs, system);
    HPCI_EACH(event, &names) {
        snprintf(name, sizeof name, "%s:%s", system, *event);
        if (hpci_sysfs_probe("%s/events/%s/%s/id", tracefs, system, *event) == 0)
            hpci_visit(visitor, HPC_ENTRY_TRACEPOINT, name, "", "");
    }
    hpci_names_free(&names);
}

void hpci_tracepoint_visit(const struct hpci_visitor *visitor)
{
    const char *const tracefs = hpci_tracefs();
    struct hpci_names systems;

    if (!tracefs)
        return;
    hpci_sysfs_list(&systems, "%s/events", tracefs);
    HPCI_EACH(system, &systems)
        visit_system(tracefs, *system, visitor);
    hpci_names_free(&systems);
}
