/* The environment that takes the simulator across an exec, even one that clears the environment. */
#ifndef SIMULATOR_PROCESS_EXEC_H
#define SIMULATOR_PROCESS_EXEC_H

#include "simulate/interface.h"

#include <stddef.h>

struct exec {
    int folder;
    const char *path;
    char **environment;
    /* What holds the new environment. A child of vfork leaves it for its parent to free. */
    void *memory;
    size_t memory_size;
};

/* Replaces `environment` if need be, and tells the launcher which program comes next. It uses the
 * C library's string functions, and so the vector registers. */
void exec_prepare(struct exec *exec, struct hpci_simulated_thread *own);

void exec_free(struct exec *exec);

#endif
