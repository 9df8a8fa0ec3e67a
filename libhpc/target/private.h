/* The target itself, for the files of this folder. */
#ifndef HPCI_TARGET_PRIVATE_H
#define HPCI_TARGET_PRIVATE_H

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
    struct hpci_named_task *named; /* by rising ID */
    size_t named_count;
    size_t named_ended; /* so many of the first are known to have ended */
    int *ids;           /* those of `named` */
    int *pids;          /* ascending, without repeats */
    size_t pid_count;
    uint64_t opened; /* hpci_proc_now() */
    struct hpci_cpulist cpus;
    bool all_cpus;
    struct hpci_cgroup cgroup;
    struct hpci_command command;
    struct hpci_watch watch;
    atomic_bool ended; /* set after `exit`, for other threads */
    struct hpc_exit exit;
};

#endif
