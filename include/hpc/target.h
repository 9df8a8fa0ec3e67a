/* Targets: what counters, collectors and samplers measure.
 *
 * A target is the caller's own process, other processes or threads, CPUs, a cgroup, or a command.
 * A command is forked when the target is opened, and held before exec: open everything that is to
 * measure it, then call hpc_target_launch(). A command may also run beside any other kind of
 * target. It is then not what is measured: it only says for how long.
 *
 * Close a target after everything that was opened on it. */
#ifndef HPC_TARGET_H
#define HPC_TARGET_H

#include <hpc/common.h>

/* Something to measure, and the command that runs meanwhile. */
typedef struct hpc_target hpc_target;

/* What is measured. Later versions may add kinds. */
enum hpc_target_kind {
    HPC_TARGET_SELF,      /* every thread of the calling process, and those that they start */
    HPC_TARGET_COMMAND,   /* a command from its exec on, with its threads and children */
    HPC_TARGET_PROCESSES, /* running processes, with the threads and children that they start */
    HPC_TARGET_THREADS,   /* exactly the threads named */
    HPC_TARGET_CPUS,      /* whatever runs on some or all CPUs */
    HPC_TARGET_CGROUP,    /* whatever runs in a cgroup and those below it, on some or all CPUs */
};

/* What to do about descendants. */
enum hpc_target_flag {
    HPC_TARGET_CHILDREN = 1 << 0, /* with `pids`: also measure the descendants that exist already */
    HPC_TARGET_TRACK_CHILDREN = 1 << 1, /* follow forks, for hpc_target_left_out() */
};

/* Give at most one of `pids`, `tids` and `cpus` or `cgroup`; the last two combine. With none of
 * them the target is `command`, or without a command the calling process. */
struct hpc_target_opts {
    size_t size;
    const char *const *command;     /* arguments, ending in NULL; the first is sought in PATH */
    const char *const *environment; /* NAME=VALUE to set for the command, ending in NULL */
    const int *pids;
    size_t pid_count;
    const int *tids;
    size_t tid_count;
    const char *cpus;   /* a list such as "0,2-5", or "all" */
    const char *cgroup; /* its directory, or its path below the cgroup mount */
    int stdin_fd;       /* the command's standard input; 0 for the caller's */
    int stdout_fd;      /* the command's standard output; 0 for the caller's */
    uint64_t flags;     /* enum hpc_target_flag */
};

/* How a target ended. All is zero for a target without a command. */
struct hpc_exit {
    int status;         /* as a shell gives it: the exit code, 128 + signal, 126 or 127 */
    int signal;         /* the signal that ended the command, or 0 */
    uint64_t user_ns;   /* CPU time of the command and of the children that it waited for */
    uint64_t system_ns; /* the same in the kernel */
};

/* Opens a target; NULL opens the calling process. A command keeps the caller's descriptors,
 * affinity, ignored signals and resource limits (as they were before libhpc raised any). Its
 * environment gains HPC_TARGET, by which the remote hook finds the tool. Any thread or forked child
 * may call it. */
HPC_API hpc_target *hpc_target_open(const struct hpc_target_opts *opts);

/* Lets the command run, and returns once its exec has succeeded or failed. After a failure
 * hpc_target_wait() gives status 127 (not found) or 126. Without a command it does nothing. One
 * thread at a time may call it, and no forked child. */
HPC_API int hpc_target_launch(hpc_target *target);

/* A descriptor that polls readable when the target may have ended; hpc_target_wait() tells. Any
 * thread may call it, but not a forked child. */
HPC_API int hpc_target_fd(const hpc_target *target);

/* Waits up to `timeout_ms` (negative: without limit) for the command to end or, without a command,
 * for all the processes or threads. Returns 1 once that has happened, and 0 on a timeout or signal.
 * An ended command stays in /proc until the target is closed. Other targets never end. One thread
 * at a time may call it, and no forked child. */
HPC_API int hpc_target_wait(hpc_target *target, int timeout_ms);

/* How the target ended, or NULL until hpc_target_wait() has returned 1. One thread at a time may
 * call it, and no forked child. */
HPC_API const struct hpc_exit *hpc_target_exit(const hpc_target *target);

/* Looks for running descendants that the measuring leaves out, and returns how many it found.
 * Until the target ends, they are those that attached processes had before the open. Afterwards
 * they are those that outlive the command or the processes, as a daemon does. These have lost their
 * parent, so some are found only with HPC_TARGET_TRACK_CHILDREN, and then count as one. Unless
 * `pid` is NULL, it gets the ID of one of them, or 0 if none is known. Any thread may call it, but
 * not a forked child. */
HPC_API int hpc_target_left_out(const hpc_target *target, int *pid);

/* What kind of target is measured. CPUs with a command are HPC_TARGET_CPUS. Any thread may call it,
 * but not a forked child. */
HPC_API enum hpc_target_kind hpc_target_kind(const hpc_target *target);

/* A line for people, such as "make -j8", "process 4242" or "CPUs 0-3". Any thread may call it, but
 * not a forked child. */
HPC_API const char *hpc_target_name(const hpc_target *target);

/* The command's process ID, or 0 if there is no command. Any thread may call it, but not a forked
 * child. */
HPC_API int hpc_target_pid(const hpc_target *target);

/* Points `pids` at the processes from which measuring starts, and returns their number: the caller,
 * the command, the processes named (and with HPC_TARGET_CHILDREN their descendants), or those of
 * the threads named. 0 for other kinds. Any thread may call it, but not a forked child. */
HPC_API size_t hpc_target_processes(const hpc_target *target, const int **pids);

/* Points `tids` at the threads named, and returns their number; 0 for other kinds. Any thread may
 * call it, but not a forked child. */
HPC_API size_t hpc_target_threads(const hpc_target *target, const int **tids);

/* Frees the target. A command that is still held never runs; one that is running is left to run, as
 * the caller's child. NULL is ignored. No other thread may still be using it; a forked child frees
 * only its own copy. */
HPC_API void hpc_target_close(hpc_target *target);

#endif
