/* The target itself, for the files of this folder. */
#ifndef HPCI_TARGET_PRIVATE_H
#define HPCI_TARGET_PRIVATE_H

#include "base/array.h"
#include "kernel/cpulist.h"
#include "target/cgroup.h"
#include "target/command.h"
#include "target/watch.h"

#include <hpc/target.h>

/* A process or thread that the caller named. */
struct hpci_named_task {
    int id;
    int pid;
    uint64_t started;
};

struct hpc_target {
    enum hpc_target_kind kind;
    char *name;
    struct hpci_named_task *named; /* by rising ID, and then any descendants */
    size_t named_count;
    size_t named_ended; /* so many of the first are known to have ended */
    int *ids;           /* as the caller gave them, in rising order */
    int *pids;          /* ascending, without repeats */
    size_t pid_count;
    bool with_children;
    HPCI_ARRAY(int) trackers; /* events that tell whether a descendant still runs */
    uint64_t opened;          /* hpci_proc_now() */
    struct hpci_cpulist cpus;
    bool all_cpus;
    struct hpci_cgroup cgroup;
    struct hpci_command command;
    struct hpci_watch watch;
    atomic_bool ended; /* set after `exit`, for other threads */
    struct hpc_exit exit;
};

#endif
