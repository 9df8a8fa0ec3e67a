#include "shikari/symbols/jit.h"

#include "base/clock.h"
#include "base/procfs.h"
#include "shikari/symbols/binary_private.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

void status_last_number(const char *status, const char *label, uint32_t *number)
{
    const char *line = strstr(status, label);
    if (!line)
        return;
    const char *tab = memrchr(line, '\t', 1 + strcspn(line + 1, "\n"));
    if (tab)
        *number = (uint32_t)strtoul(tab, NULL, 10);
}

static void take_start_time(uint32_t pid, int64_t *start_ns)
{
    struct hpci_task_stat stat;
    if (hpci_proc_stat((int)pid, (int)pid, &stat) < 0)
        return;
    /* Early by a second or two, since a file's time comes from a coarser clock. */
    int64_t age = (int64_t)(hpci_ticks_to_ns(hpci_proc_now() - stat.started) / HPCI_SECOND);
    *start_ns = (time(NULL) - age - 2) * 1000000000;
}

int jit_open_tmp(uint32_t pid)
{
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/root/tmp", hpci_proc_live_id((int)pid));
    return open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

struct binary *jit_binary(struct binaries *set, uint32_t pid, const struct binary *before_exec)
{
    struct binary_identity identity = {.kind = BINARY_JIT,
                                       .path = "[jit]",
                                       .machine = JIT_MACHINE,
                                       .pid = pid,
                                       .uid = geteuid(),
                                       .mtime_ns = set->created_ns};
    if (before_exec)
        identity.size = before_exec->identity.size + 1;
    struct hpci_buffer text = {0};
    hpci_proc_load((int)pid, 0, "status", &text);
    const char *status = hpci_buffer_string(&text);
    status_last_number(status, "\nUid:", &identity.uid);
    status_last_number(status, "\nNSpid:", &identity.pid);
    take_start_time(pid, &identity.mtime_ns);
    hpci_buffer_free(&text);

    /* A later reader may look in its own /tmp only on this boot, and only if that is the one. */
    int tmp = binaries_keep_directory(set, jit_open_tmp(pid), "/tmp");
    if (tmp == ANY_ROOT)
        identity_set_boot(&identity);
    struct binary *binary = binary_add(set, &identity);
    binary->root = tmp;
    binary->was_mapped = true;
    return binary;
}

/* Each exec puts addresses of its own into the auxiliary vector. */
uint32_t jit_forked_from(uint32_t pid)
{
    struct hpci_task_stat stat;
    if (hpci_proc_stat((int)pid, (int)pid, &stat) < 0 || stat.parent <= 0)
        return 0;
    struct hpci_buffer own = {0};
    struct hpci_buffer parents = {0};
    hpci_proc_load((int)pid, 0, "auxv", &own);
    hpci_proc_load(stat.parent, 0, "auxv", &parents);
    const bool is_same =
        own.size && own.size == parents.size && memcmp(own.data, parents.data, own.size) == 0;
    hpci_buffer_free(&own);
    hpci_buffer_free(&parents);
    return is_same ? (uint32_t)stat.parent : 0;
}
