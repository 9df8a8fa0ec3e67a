/* What procfs says of one process or thread. Failures leave the last error alone. */
#ifndef HPCI_TARGET_PROCESS_H
#define HPCI_TARGET_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

/* Holds the ID of the launched command from which a process descends, even once orphaned. */
#define HPCI_TARGET_VARIABLE "HPC_TARGET"

/* No walk up the process tree takes more steps. */
enum {
    HPCI_MAX_ANCESTORS = 256
};

struct hpci_process {
    int parent;
    int threads;
    bool dead;        /* this thread has exited; others of its process may live on */
    uint64_t started; /* in clock ticks since boot; tells a reused ID apart */
};

/* Returns whether the process or thread exists. Allocates nothing. */
bool hpci_process_read(int id, struct hpci_process *process);

/* The present moment in the unit of `started`. */
uint64_t hpci_process_now(void);

/* The process to which a thread belongs, or 0 if there is no such thread. */
int hpci_process_of_thread(int tid);

/* The value of HPCI_TARGET_VARIABLE at the process's exec, or 0. */
int hpci_process_launched_under(int pid);

#endif
