#include "shikari/record/java/candidate.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/procfs.h"
#include "base/text.h"
#include "shikari/symbols/jit.h"
#include "shikari/symbols/maps.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LONGEST_EXEC (HPCI_SECOND / 2) /* until the launcher has been mapped */
#define LONGEST_START (10 * HPCI_SECOND)

enum {
    RETRY_US = 20000,
    MOST_COUNTER_BYTES = 2 << 20,
};

#define DISABLED "it has -XX:+DisableAttachMechanism; start it without that, or under shikari"

struct signs {
    int pid;
    bool has_launcher, has_jvm;
    bool has_vm_thread, has_dispatcher, has_started;
    char counters[PATH_MAX]; /* the path of its hsperfdata file, or "" */
};

static void look_at_maps(struct signs *signs)
{
    struct maps maps = maps_read(hpci_proc_live_id(signs->pid));

    HPCI_EACH(line, &maps.lines) {
        const char *path = line->mapping.path, *name = hpci_base_name(path);
        signs->has_launcher |= hpci_starts_with(name, "libjli.so");
        signs->has_jvm |= hpci_starts_with(name, "libjvm.so");
        if (!*signs->counters && strstr(path, "/hsperfdata_"))
            snprintf(signs->counters, sizeof signs->counters, "/proc/%d/root%s", signs->pid, path);
    }
    maps_free(&maps);
}

/* The last of these threads is started once agents can be loaded. */
static int look_at_thread(int tid, void *context)
{
    struct signs *signs = context;
    char name[32] = "";

    hpci_proc_read(signs->pid, tid, "comm", name, sizeof name);
    signs->has_vm_thread |= hpci_starts_with(name, "VM Thread");
    signs->has_dispatcher |= hpci_starts_with(name, "Signal Dispatch");
    signs->has_started |= hpci_starts_with(name, "Notification Th");
    return 0;
}

static bool may_be_starting(const struct signs *signs, const struct hpci_task_stat *stat)
{
    const uint64_t age = hpci_ticks_to_ns(hpci_proc_now() - stat->started);

    return !signs->has_started && !hpci_process_has_ended(stat) &&
           age < (signs->has_launcher || signs->has_jvm ? LONGEST_START : LONGEST_EXEC);
}

/* A counter's value follows its name, after any padding. Returns '1', '0', or 0 for no answer. */
static char attach_capability(const char *path)
{
    static const char name[] = "sun.rt.jvmCapabilities";
    struct hpci_buffer bytes = {0};
    int fd = *path ? hpci_open_regular(path) : -1;
    char capability = 0;

    if (fd >= 0 && hpci_read_fd(fd, path, MOST_COUNTER_BYTES, &bytes) >= 0 && bytes.data) {
        const char *at = memmem(bytes.data, bytes.size, name, sizeof name);
        for (at = at ? at + sizeof name : NULL; at && !capability && at < bytes.data + bytes.size;)
            capability = *at++;
    }
    hpci_close(&fd);
    hpci_buffer_free(&bytes);
    return capability;
}

static bool mentions(const struct hpci_buffer *text, const char *part, size_t size)
{
    return text->data && memmem(text->data, text->size, part, size);
}

/* Without the counters, all of its options must be in sight. */
static const char *obstacle_in_options(const struct signs *signs)
{
    static const char *const from_files[] = {"-XX:Flags=", "-XX:VMOptionsFile=", "OPTIONS=@", " @"};
    struct hpci_buffer text = {0};
    bool is_known = signs->has_launcher && hpci_proc_load(signs->pid, 0, "cmdline", &text) >= 0 &&
                    hpci_proc_load(signs->pid, 0, "environ", &text) >= 0 &&
                    !mentions(&text, "\0@", 2);
    const bool is_disabled = mentions(&text, "+DisableAttach", strlen("+DisableAttach"));

    for (size_t i = 0; i < HPCI_COUNT_OF(from_files); i++)
        is_known &= !mentions(&text, from_files[i], strlen(from_files[i]));
    hpci_buffer_free(&text);
    if (is_disabled)
        return DISABLED;
    return is_known ? NULL
                    : "it does not show whether it allows attaching; if it does, run "
                      "`jcmd PID VM.version` first";
}

static const char *find_obstacle(const struct signs *signs, bool is_stopped, const char *status)
{
    const char *caught = strstr(status, "\nSigCgt:");
    const char capability = attach_capability(signs->counters);

    if (!signs->has_vm_thread)
        return "it is not HotSpot 17 or later, or has yet to start";
    if (is_stopped)
        return "it is stopped; continue it first";
    if (capability == '0')
        return DISABLED;
    if (!signs->has_dispatcher || !caught ||
        !(strtoull(caught + strlen("\nSigCgt:"), NULL, 16) >> (SIGQUIT - 1) & 1))
        return "it has -Xrs, and no attach socket in its /tmp; start it again, or under shikari";
    return capability == '1' ? NULL : obstacle_in_options(signs);
}

struct candidate candidate_examine(int pid)
{
    struct candidate candidate = {.pid = pid, .own_pid = (uint32_t)pid};
    struct hpci_task_stat stat = {0};
    struct hpci_buffer status = {0};
    struct signs signs;

    for (;; usleep(RETRY_US)) {
        signs = (struct signs){.pid = pid};
        look_at_maps(&signs);
        if (signs.has_jvm)
            hpci_proc_each(pid, look_at_thread, &signs);
        if (hpci_proc_stat(pid, pid, &stat) < 0 || !may_be_starting(&signs, &stat))
            break;
    }
    candidate.is_jvm = signs.has_jvm && hpci_proc_load(pid, 0, "status", &status) >= 0;
    if (candidate.is_jvm) {
        status_last_number(status.data, "\nUid:", &candidate.uid);
        status_last_number(status.data, "\nGid:", &candidate.gid);
        status_last_number(status.data, "\nNSpid:", &candidate.own_pid);
        candidate.is_stopped = stat.state == 'T' || stat.state == 't';
        candidate.obstacle = find_obstacle(&signs, candidate.is_stopped, status.data);
    }
    hpci_buffer_free(&status);
    return candidate;
}
