/* A cgroup in the hierarchy that has the perf_event controller. */
#ifndef HPCI_TARGET_CGROUP_H
#define HPCI_TARGET_CGROUP_H

#include <stdbool.h>

/* All zero is no cgroup. */
struct hpci_cgroup {
    char *directory;
    char *path; /* as /proc/PID/cgroup spells it; "" for the root */
    int fd;
    bool unified; /* version 2 */
};

int hpci_cgroup_open(struct hpci_cgroup *cgroup, const char *name);

/* Whether the process is in the cgroup or in one below it. */
bool hpci_cgroup_contains(const struct hpci_cgroup *cgroup, int pid);

void hpci_cgroup_close(struct hpci_cgroup *cgroup);

#endif
