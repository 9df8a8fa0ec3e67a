/* Files of procfs and cgroupfs that are read over and over. Nothing here allocates or sets the last
 * error; a failure is a negative errno. */
#ifndef HPCI_KERNEL_PROCFS_H
#define HPCI_KERNEL_PROCFS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Opens a file of a process or, if `tid` is not 0, of one of its threads. */
int hpci_proc_open(int pid, int tid, const char *name);

/* Reads the first size - 1 bytes of a file as it is now, and ends them with a NUL. */
int hpci_proc_reread(int fd, char *text, size_t size);
int hpci_proc_read(int pid, int tid, const char *name, char *text, size_t size);

/* Finds the line that begins with `key`, and takes the number that follows blanks and colons. */
bool hpci_proc_field(const char *text, const char *key, uint64_t *value);

uint64_t hpci_ticks_to_ns(uint64_t ticks);

struct hpci_task_stat {
    char name[16];
    char state;
    int parent;
    int cpu; /* where it last ran */
    bool ignores_children;
    uint64_t started; /* with the ID, tells one process from a later one */
    uint64_t user_ns, system_ns;
    uint64_t child_user_ns, child_system_ns; /* of the children that it has waited for */
};

int hpci_proc_stat(int pid, int tid, struct hpci_task_stat *stat);

/* Whether a child of the caller runs with IDs or capabilities that it did not inherit. */
bool hpci_proc_gained_privilege(int pid);

/* Calls `visit` for each thread of `pid`, or for each process if `pid` is 0, until it fails. */
int hpci_proc_each(int pid, int (*visit)(int id, void *context), void *context);

/* The ID last given to a task in the caller's PID namespace. */
int hpci_proc_last_id(void);

#endif
