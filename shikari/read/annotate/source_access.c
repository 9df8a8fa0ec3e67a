#include "shikari/read/annotate/source_access.h"

#include "base/file.h"
#include "shikari/symbols/safe_open.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SOURCE_NAMES                                                                               \
    "*.@([cdfhlmsy]|cc|hh|mm|[chit]pp|[ch]xx|[ch]++|tcc|in[cl]|def|cu|cuh|asm|f[0-9][0-9]|for|"    \
    "ad[bs]|cr|go|hs|jl|ml|nim|pas|pyx|rs|swift|zig)"

/* The owner alone proves little: a container's programs are root's, and a recording can claim any
 * owner. */
static bool is_source_of(int fd, const char *path, uint32_t owner)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_uid == owner &&
           fnmatch(SOURCE_NAMES, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

int source_open_named(const char *path, uint32_t owner)
{
    char real[PATH_MAX];
    int fd = open_in_root(ANY_ROOT, path, true);
    if (fd < 0 || geteuid() != 0 ||
        (local_path_of(fd, real) && (path_is_public(real) || is_source_of(fd, real, owner))))
        return fd;
    close(fd);
    return -EPERM;
}

int source_open_below(const char *directory, const char *rest)
{
    if (!*directory)
        directory = ".";
    struct stat status;
    int folder = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    bool has_folder = folder >= 0 && fstat(folder, &status) == 0;
    int fd = has_folder ? open_in_root(folder, rest, false) : -errno;
    hpci_close(&folder);
    if (fd >= 0 || !has_folder)
        return fd;
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", directory, rest);
    return length < (int)sizeof path ? source_open_named(path, status.st_uid) : -ENAMETOOLONG;
}
