/* Where the user's files for libhpc are. A set-user-ID program has none. */
#ifndef HPC_BASE_CONFIG_PATH_H
#define HPC_BASE_CONFIG_PATH_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* The path of FOLDER/NAME there; `folder` is empty or ends in a slash. False if there is none. */
static inline bool hpci_config_path(char *path, size_t size, const char *folder, const char *name)
{
    const char *const config = secure_getenv("XDG_CONFIG_HOME");
    const bool given = config && *config;
    const char *const top = given ? config : secure_getenv("HOME");

    return top && *top &&
           (size_t)snprintf(path, size, "%s%s/libhpc/%s%s", top, given ? "" : "/.config", folder,
                            name) < size;
}

/* What `monster import` writes for a CPU, and the library reads. */
static inline bool hpci_import_path(char *path, size_t size, const char *cpu_id)
{
    return hpci_config_path(path, size, "imported/", cpu_id);
}

#endif
