#include "shikari/record/own_library.h"

#include "base/array.h"
#include "base/error.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Beside the program comes first, so that a build folder or a moved prefix uses its own. */
char *own_library_find(const char *built_in, const char *name)
{
    const char *const beside[] = {built_in, "/../lib/" PACKAGE};
    char folder[PATH_MAX] = "";
    char path[PATH_MAX + 64];
    char *found = NULL;

    if (readlink("/proc/self/exe", folder, sizeof folder - 1) > 0)
        *strrchr(folder, '/') = '\0';
    for (size_t i = 0; !found && i <= HPCI_COUNT_OF(beside); i++) {
        const bool last = i == HPCI_COUNT_OF(beside);
        snprintf(path, sizeof path, "%s%s/shikari-%s.so", last ? "" : folder,
                 last ? PKGLIBDIR : beside[i], name);
        found = realpath(path, NULL);
    }
    if (!found)
        hpci_fail(ENOENT, "%s is missing; run make install again", path);
    return found;
}
