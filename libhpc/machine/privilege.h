/* What the kernel's rules allow the calling process. */
#ifndef HPCI_MACHINE_PRIVILEGE_H
#define HPCI_MACHINE_PRIVILEGE_H

#include <stdbool.h>
#include <sys/types.h>

struct hpci_privilege {
    int paranoid; /* kernel.perf_event_paranoid */
    bool admin;   /* CAP_SYS_ADMIN, outside any user namespace */
    bool perfmon; /* that, or CAP_PERFMON */
    bool seccomp; /* a filter is installed, whatever it refuses */
};

void hpci_privilege_read(struct hpci_privilege *privilege);

/* Whether the task runs under a user ID that is not the caller's; then *owner is that ID. */
bool hpci_task_is_foreign(pid_t pid, uid_t *owner);

/* Opens the least that perf_event_open can be asked for. Returns 0 or the negative errno. */
int hpci_try_least_event(void);

bool hpci_watchdog_is_on(void);

/* The mount point of tracefs, or NULL with the cause and the cure as the last error. */
const char *hpci_tracefs(void);

#endif
