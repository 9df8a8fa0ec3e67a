/* The reader of /proc. A failure is a negative errno. Only hpci_proc_load() allocates or sets the
 * last error. */
#ifndef HPC_BASE_PROCFS_H
#define HPC_BASE_PROCFS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

/* Opens a file of a process or, if `tid` is not 0, of one of its threads. With a `pid` of 0 it is
 * a file of /proc itself. */
int hpci_proc_open(int pid, int tid, const char *name);

/* Reads the first size - 1 bytes of a file as it is now, and ends them with a NUL. */
int hpci_proc_reread(int fd, char *text, size_t size);
int hpci_proc_read(int pid, int tid, const char *name, char *text, size_t size);

/* Appends the whole of a file that may be long, such as maps. */
int hpci_proc_load(int pid, int tid, const char *name, struct hpci_buffer *text);

/* Finds the line that begins with `key`, and takes the number that follows blanks and colons. */
bool hpci_proc_field(const char *text, const char *key, uint64_t *value);

uint64_t hpci_ticks_to_ns(uint64_t ticks);

struct hpci_task_stat {
    char name[16];
    char state;
    int parent;
    int threads; /* of its process; an exited main thread still counts */
    int cpu;     /* where it last ran */
    bool ignores_children;
    bool is_loading;  /* it is in an exec, and has no arguments or environment yet */
    uint64_t started; /* in clock ticks since boot; tells a reused ID apart */
    uint64_t user_ns, system_ns;
    uint64_t child_user_ns, child_system_ns; /* of the children that it has waited for */
};

/* With a `tid` of 0 the times are those of all threads, which the kernel is slow to add up. */
int hpci_proc_stat(int pid, int tid, struct hpci_task_stat *stat);

static inline bool hpci_thread_has_ended(const struct hpci_task_stat *stat)
{
    return stat->state == 'Z' || stat->state == 'X';
}

/* A process shows the state of its main thread, but lives until its last thread has exited. */
static inline bool hpci_process_has_ended(const struct hpci_task_stat *stat)
{
    return hpci_thread_has_ended(stat) && stat->threads <= 1;
}

/* The ID under which to read a process's maps, statm, environ, io, root or exe, which the kernel
 * empties or closes once the main thread has exited: `pid`, or else a thread that lives on. */
int hpci_proc_live_id(int pid);

/* The process to which a thread belongs, or 0 if there is no such thread. */
int hpci_proc_process_of(int tid);

/* The present moment in the unit of `started`. */
uint64_t hpci_proc_now(void);

/* Whether a child of the caller runs with IDs or capabilities that it did not inherit. */
bool hpci_proc_gained_privilege(int pid);

/* Calls `visit` for each thread of `pid`, or for each process if `pid` is 0, until it fails. */
int hpci_proc_each(int pid, int (*visit)(int id, void *context), void *context);

/* The ID last given to a task in the caller's PID namespace. */
int hpci_proc_last_id(void);

#endif
