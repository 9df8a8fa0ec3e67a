#include "base/procfs.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/own_reads.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Fields of a stat file, numbered as in proc(5). */
enum {
    STAT_PARENT = 4,
    STAT_USER = 14,
    STAT_SYSTEM = 15,
    STAT_CHILD_USER = 16,
    STAT_CHILD_SYSTEM = 17,
    STAT_THREADS = 20,
    STAT_STARTED = 22,
    STAT_ADDRESS_SPACE = 23,
    STAT_CODE_START = 26,
    STAT_IGNORED_SIGNALS = 33,
    STAT_CPU = 39,
};

enum {
    LARGEST_FILE = 256 << 20
};

static int open_path(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && errno == EMFILE && hpci_raise_descriptor_limit())
        fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? -errno : fd;
}

int hpci_proc_open(int pid, int tid, const char *name)
{
    char path[80];
    if (tid)
        snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, tid, name);
    else if (pid)
        snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    else
        snprintf(path, sizeof path, "/proc/%s", name);
    return open_path(path);
}

int hpci_proc_reread(int fd, char *text, size_t size)
{
    ssize_t length = hpci_own_read(pread(fd, text, size - 1, 0));
    text[length < 0 ? 0 : length] = '\0';
    return length < 0 ? -errno : (int)length;
}

int hpci_proc_read(int pid, int tid, const char *name, char *text, size_t size)
{
    text[0] = '\0';
    int fd = hpci_proc_open(pid, tid, name);
    if (fd < 0)
        return fd;
    int length = hpci_proc_reread(fd, text, size);
    close(fd);
    return length;
}

int hpci_proc_load(int pid, int tid, const char *name, struct hpci_buffer *text)
{
    int fd = hpci_proc_open(pid, tid, name);
    if (fd < 0)
        return hpci_fail(-fd, "cannot open /proc/%d/%s: %s", tid ? tid : pid, name, strerror(-fd));
    int status = hpci_read_fd(fd, name, LARGEST_FILE, text);
    close(fd);
    return status;
}

bool hpci_proc_field(const char *text, const char *key, uint64_t *value)
{
    size_t length = strlen(key);
    for (const char *at = text; (at = strstr(at, key)) != NULL; at += length) {
        size_t gap = strspn(at + length, " \t:");
        if (gap > 0 && (at == text || at[-1] == '\n')) {
            *value = strtoull(at + length + gap, NULL, 10);
            return true;
        }
    }
    return false;
}

uint64_t hpci_ticks_to_ns(uint64_t ticks)
{
    return ticks * (HPCI_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

int hpci_proc_stat(int pid, int tid, struct hpci_task_stat *stat)
{
    char text[1280];
    int length = hpci_proc_read(pid, tid, "stat", text, sizeof text);
    if (length < 0)
        return length;
    /* The task chooses its own name, which may hold parentheses and spaces. */
    const char *name = strchr(text, '(');
    char *at = strrchr(text, ')');
    if (!name || !at || at < name || strlen(at) < 4)
        return -ESRCH;
    *stat = (struct hpci_task_stat){.state = at[2]};
    snprintf(stat->name, sizeof stat->name, "%.*s", (int)(at - name - 1), name + 1);

    uint64_t fields[STAT_CPU + 1];
    at += 3;
    for (int field = STAT_PARENT; field <= STAT_CPU; field++)
        fields[field] = strtoull(at, &at, 10);
    stat->parent = (int)fields[STAT_PARENT];
    stat->threads = (int)fields[STAT_THREADS];
    stat->cpu = (int)fields[STAT_CPU];
    stat->ignores_children = fields[STAT_IGNORED_SIGNALS] >> (SIGCHLD - 1) & 1;
    stat->is_loading = fields[STAT_ADDRESS_SPACE] > 0 && fields[STAT_CODE_START] == 0;
    stat->started = fields[STAT_STARTED];
    stat->user_ns = hpci_ticks_to_ns(fields[STAT_USER]);
    stat->system_ns = hpci_ticks_to_ns(fields[STAT_SYSTEM]);
    stat->child_user_ns = hpci_ticks_to_ns(fields[STAT_CHILD_USER]);
    stat->child_system_ns = hpci_ticks_to_ns(fields[STAT_CHILD_SYSTEM]);
    return 0;
}

static int stop_at_live_thread(int tid, void *found)
{
    struct hpci_task_stat stat;
    if (hpci_proc_stat(tid, tid, &stat) < 0 || hpci_thread_has_ended(&stat))
        return 0;
    *(int *)found = tid;
    return -ECANCELED;
}

int hpci_proc_live_id(int pid)
{
    int found = pid;
    if (pid > 0 && stop_at_live_thread(pid, &found) == 0)
        hpci_proc_each(pid, stop_at_live_thread, &found);
    return found;
}

int hpci_proc_process_of(int tid)
{
    char text[512];
    uint64_t pid = 0;
    if (tid > 0 && hpci_proc_read(tid, 0, "status", text, sizeof text) > 0)
        hpci_proc_field(text, "Tgid", &pid);
    return (int)pid;
}

uint64_t hpci_proc_now(void)
{
    return hpci_clock_ns(CLOCK_BOOTTIME) / hpci_ticks_to_ns(1);
}

static bool differ(const char *ours, const char *theirs, const char *key)
{
    const char *our_line = strstr(ours, key), *their_line = strstr(theirs, key);
    return our_line && their_line &&
           strncmp(our_line, their_line, strcspn(our_line + 1, "\n") + 2) != 0;
}

/* Whoever makes a user namespace gets capabilities and IDs there, without an exec. */
static bool shares_user_namespace(int pid)
{
    char ours[256], theirs[256];
    hpci_proc_read(getpid(), 0, "uid_map", ours, sizeof ours);
    hpci_proc_read(pid, 0, "uid_map", theirs, sizeof theirs);
    return strcmp(ours, theirs) == 0;
}

bool hpci_proc_gained_privilege(int pid)
{
    char ours[4096], theirs[4096];
    hpci_proc_read(getpid(), 0, "status", ours, sizeof ours);
    hpci_proc_read(pid, 0, "status", theirs, sizeof theirs);
    bool changed =
        differ(ours, theirs, "\nUid:") || differ(ours, theirs, "\nGid:") ||
        (differ(ours, theirs, "\nCapPrm:") && !strstr(theirs, "\nCapPrm:\t0000000000000000"));
    return changed && shares_user_namespace(pid);
}

static int visit_entries(const char *entries, long size, int (*visit)(int, void *), void *context)
{
    int status = 0;
    for (long at = 0; at < size && status >= 0;) {
        const struct dirent64 *entry = (const void *)(entries + at);
        long id = strtol(entry->d_name, NULL, 10);
        if (id > 0)
            status = visit((int)id, context);
        at += entry->d_reclen;
    }
    return status;
}

/* Not opendir(), which allocates. */
int hpci_proc_each(int pid, int (*visit)(int id, void *context), void *context)
{
    int fd = hpci_proc_open(pid, 0, pid ? "task" : "");
    if (fd < 0)
        return fd;
    _Alignas(struct dirent64) char entries[2048];
    int status = 0;
    long size;
    while (status >= 0 && (size = syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0)
        status = visit_entries(entries, size, visit, context);
    close(fd);
    return status;
}

int hpci_proc_last_id(void)
{
    char text[128];
    int length = hpci_proc_read(0, 0, "loadavg", text, sizeof text);
    const char *last = strrchr(text, ' ');
    if (length < 0 || !last)
        return -ENOENT;
    return (int)strtol(last, NULL, 10);
}
