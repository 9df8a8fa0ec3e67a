#include "simulate/module_path.h"

#include "base/error.h"
#include "base/scratch.h"

#ifdef HAVE_SIMULATOR

#include "base/array.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define MODULE "/libhpc-simulator.so"

/* From libhpc.so or a program in a prefix that may have been moved, then in a build folder. */
static const char *const neighbours[] = {"/" PACKAGE, "/../lib/" PACKAGE, "/../simulator",
                                         "/../../simulator", "/../../../simulator"};

/* The shared library, or whatever has linked the static one. */
static const char *own_file(void)
{
    struct link_map *object = NULL;
    Dl_info unused;

    dladdr1(neighbours, &unused, (void **)&object, RTLD_DL_LINKMAP);
    return object && *object->l_name ? object->l_name : "/proc/self/exe";
}

/* A program's neighbours may be anybody's, as in /tmp, so the owner has to be the same, or root. */
static bool find_nearby(char path[PATH_MAX])
{
    HPCI_SCRATCH(char, folder, PATH_MAX);
    HPCI_SCRATCH(char, candidate, PATH_MAX + 64);
    struct stat own, module;

    if (!folder || !candidate || !realpath(own_file(), folder) || stat(folder, &own) < 0)
        return false;
    *strrchr(folder, '/') = '\0';
    for (size_t i = 0; i < HPCI_COUNT_OF(neighbours); i++) {
        snprintf(candidate, PATH_MAX + 64, "%s%s" MODULE, folder, neighbours[i]);
        if (realpath(candidate, path) && stat(path, &module) == 0 &&
            (module.st_uid == own.st_uid || module.st_uid == 0))
            return true;
    }
    return false;
}

int hpci_simulator_find(char path[PATH_MAX])
{
    if (find_nearby(path) || realpath(PKGLIBDIR MODULE, path))
        return 0;
    return hpci_fail(ENOTSUP, "the simulator, %s, is missing; run make install again",
                     PKGLIBDIR MODULE);
}

#else

int hpci_simulator_find(char path[PATH_MAX])
{
    *path = '\0';
#ifdef __x86_64__
    return hpci_fail(ENOTSUP, "this libhpc was built without its simulator; install Zydis "
                              "(libzydis-dev), and build again");
#else
    return hpci_fail(ENOTSUP, "the simulator runs only x86-64 code; on this processor, use "
                              "hardware counters or software events");
#endif
}

#endif
