#include "machine/privilege.h"

#include "base/error.h"
#include "base/scratch.h"
#include "kernel/perf.h"
#include "kernel/sysfs.h"

#include <stdlib.h>
#include <string.h>

enum {
    STATUS_SIZE = 4096,
    MOUNTS_SIZE = 16384,
    SYS_ADMIN_BIT = 21,
    PERFMON_BIT = 38, /* not in older headers */
    UPSTREAM_PARANOID = 2,
};

/* Capabilities that are held only inside a user namespace count for nothing here. */
static bool in_user_namespace(void)
{
    char map[128];

    return hpci_sysfs_read(map, sizeof map, "/proc/self/uid_map") >= 0 &&
           !strstr(map, "4294967295");
}

void hpci_privilege_read(struct hpci_privilege *privilege)
{
    HPCI_SCRATCH(char, text, STATUS_SIZE);
    const char *const status = text ? text : "";
    char value[32];

    if (text)
        hpci_sysfs_read(text, STATUS_SIZE, "/proc/self/status");
    hpci_sysfs_field(status, "CapEff", value, sizeof value);
    const unsigned long long capabilities = in_user_namespace() ? 0 : strtoull(value, NULL, 16);
    privilege->admin = capabilities >> SYS_ADMIN_BIT & 1;
    privilege->perfmon = privilege->admin || (capabilities >> PERFMON_BIT & 1);
    privilege->seccomp = *hpci_sysfs_field(status, "Seccomp", value, sizeof value) == '2';
    privilege->paranoid =
        (int)hpci_sysfs_number(UPSTREAM_PARANOID, "/proc/sys/kernel/perf_event_paranoid");
}

/* The real, effective and saved IDs, which the kernel's ptrace check compares. */
static bool read_user_ids(const char *status, uid_t ids[3])
{
    char value[64];
    char *at = value;

    if (!*hpci_sysfs_field(status, "Uid", value, sizeof value))
        return false;
    for (int i = 0; i < 3; i++)
        ids[i] = (uid_t)strtoul(at, &at, 10);
    return true;
}

bool hpci_task_is_foreign(pid_t pid, uid_t *owner)
{
    HPCI_SCRATCH(char, status, STATUS_SIZE);
    uid_t ours[3];
    uid_t theirs[3];

    if (!status)
        return false;
    hpci_sysfs_read(status, STATUS_SIZE, "/proc/self/status");
    if (!read_user_ids(status, ours))
        return false;
    hpci_sysfs_read(status, STATUS_SIZE, "/proc/%d/status", pid);
    if (!read_user_ids(status, theirs))
        return false;
    for (int i = 0; i < 3; i++) {
        *owner = theirs[i];
        if (theirs[i] != ours[0])
            return true;
    }
    return false;
}

int hpci_try_least_event(void)
{
    const struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .disabled = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    const int fd = hpci_perf_open(&attr, 0, -1, -1, 0);

    hpci_perf_close(fd);
    return fd < 0 ? fd : 0;
}

bool hpci_watchdog_is_on(void)
{
    return hpci_sysfs_number(0, "/proc/sys/kernel/nmi_watchdog") > 0;
}

const char *hpci_tracefs(void)
{
    static const char usual[] = "/sys/kernel/tracing";
    static const char older[] = "/sys/kernel/debug/tracing";
    const int status = hpci_sysfs_probe("%s/events", usual);

    if (status == 0)
        return usual;
    /* Only a path that exists is followed: a look inside debugfs would mount tracefs there. */
    HPCI_SCRATCH(char, mounts, MOUNTS_SIZE);
    if (!mounts)
        return NULL;
    hpci_sysfs_read(mounts, MOUNTS_SIZE, "/proc/self/mounts");
    if (strstr(mounts, " /sys/kernel/debug/tracing ") && hpci_sysfs_probe("%s/events", older) == 0)
        return older;
    if (status == -EACCES)
        hpci_fail(EACCES, "tracepoints are named in %s, which this user may not read; use sudo",
                  usual);
    else
        hpci_fail(ENOENT,
                  "tracepoints are named in tracefs, which is not mounted; run "
                  "`sudo mount -t tracefs nodev %s`",
                  usual);
    return NULL;
}
