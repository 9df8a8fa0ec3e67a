#include "shikari/symbols/jit.h"

#include "base/file.h"
#include "shikari/symbols/binary_private.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_PROC_BYTES = 1 << 20,
    FIELDS_BEFORE_START_TIME = 20, /* spaces in /proc/PID/stat after the name */
};

static const char *read_proc(uint32_t pid, const char *name, struct hpci_buffer *text)
{
    char path[48];
    snprintf(path, sizeof path, "/proc/%u/%s", pid, name);
    hpci_buffer_truncate(text, 0);
    hpci_read_file(path, MAX_PROC_BYTES, text);
    return hpci_buffer_string(text);
}

/* The last number of a line is the one wanted: the innermost PID, the UID that owns new files. */
static void take_last_number(const char *status, const char *label, uint32_t *number)
{
    const char *line = strstr(status, label);
    if (!line)
        return;
    const char *tab = memrchr(line, '\t', 1 + strcspn(line + 1, "\n"));
    if (tab)
        *number = (uint32_t)strtoul(tab, NULL, 10);
}

static void take_start_time(const char *stat, int64_t *start_ns)
{
    const char *field = strrchr(stat, ')');
    for (int i = 0; field && i < FIELDS_BEFORE_START_TIME; i++)
        field = strchr(field + 1, ' ');
    struct timespec uptime;
    if (!field || clock_gettime(CLOCK_BOOTTIME, &uptime) != 0)
        return;
    int64_t age = uptime.tv_sec - strtoll(field, NULL, 10) / sysconf(_SC_CLK_TCK);
    *start_ns = (time(NULL) - age - 1) * 1000000000;
}

static int open_tmp(uint32_t pid)
{
    char path[48];
    snprintf(path, sizeof path, "/proc/%u/root/tmp", pid);
    return open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

struct binary *jit_binary(struct binaries *set, uint32_t pid)
{
    struct binary_identity identity = {.kind = BINARY_JIT,
                                       .path = "[jit]",
                                       .pid = pid,
                                       .uid = geteuid(),
                                       .mtime_ns = set->created_ns};
    struct hpci_buffer text = {0};
    const char *status = read_proc(pid, "status", &text);
    take_last_number(status, "\nUid:", &identity.uid);
    take_last_number(status, "\nNSpid:", &identity.pid);
    take_start_time(read_proc(pid, "stat", &text), &identity.mtime_ns);
    hpci_buffer_free(&text);

    /* A later reader may look in its own /tmp only on this boot, and only if that is the one. */
    int tmp = binaries_keep_directory(set, open_tmp(pid), "/tmp");
    if (tmp == ANY_ROOT)
        identity_set_boot(&identity);
    struct binary *binary = binary_add(set, &identity);
    binary->root = tmp;
    binary->was_mapped = true;
    return binary;
}
