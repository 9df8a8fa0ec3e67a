/* Finding the launched command from which a process descends. */
#ifndef HPCI_TARGET_PROCESS_H
#define HPCI_TARGET_PROCESS_H

/* Holds the ID of the launched command from which a process descends, even once orphaned. */
#define HPCI_TARGET_VARIABLE "HPC_TARGET"

/* No walk up the process tree takes more steps. */
enum {
    HPCI_MAX_ANCESTORS = 256
};

/* The value of HPCI_TARGET_VARIABLE at the process's exec, or 0. */
int hpci_process_launched_under(int pid);

#endif
