#include "shikari/symbols/safe_open.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#if __has_include(<linux/openat2.h>)
#include <linux/openat2.h>
#else
struct open_how {
    uint64_t flags, mode, resolve;
};
#define RESOLVE_NO_SYMLINKS 0x04
#define RESOLVE_IN_ROOT 0x10
#endif
#ifndef SYS_openat2
#define SYS_openat2 437
#endif

enum {
    FIND = O_PATH | O_CLOEXEC, /* opens no device and waits for no FIFO */
    MAX_TRIES = 8,
};

/* These hold "regular" files whose reading blocks or has effects. */
static bool is_kernel_interface(int fd)
{
    struct statfs system;
    if (fstatfs(fd, &system) != 0)
        return true;
    return system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC ||
           system.f_type == DEBUGFS_MAGIC || system.f_type == TRACEFS_MAGIC;
}

/* A folder at a time, since O_NOFOLLOW holds only for the last part of a path. */
static int find_without_links(int root, const char *path)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    int fd = openat(root >= 0 ? root : AT_FDCWD, root < 0 && *path == '/' ? "/" : ".", FIND);
    for (char *rest = copy, *part; fd >= 0 && (part = strsep(&rest, "/"));) {
        if (!*part)
            continue;
        int folder = fd;
        errno = ENOENT;
        fd = strcmp(part, "..") == 0 ? -1 : openat(folder, part, FIND | O_NOFOLLOW);
        hpci_close(&folder);
    }
    return fd;
}

int find_in_root(int root, const char *path, bool follow_links)
{
    struct open_how how = {
        .flags = FIND | (follow_links ? 0 : O_NOFOLLOW),
        .resolve = (root >= 0 ? RESOLVE_IN_ROOT : 0) | (follow_links ? 0 : RESOLVE_NO_SYMLINKS),
    };
    /* EAGAIN says that a rename raced with "..", which anyone can bring about. */
    int fd, tries = 0;
    do
        fd = (int)syscall(SYS_openat2, root >= 0 ? root : AT_FDCWD, path, &how, sizeof how);
    while (fd < 0 && errno == EAGAIN && ++tries < MAX_TRIES);
    if (fd >= 0 || (errno != ENOSYS && errno != EPERM))
        return fd;
    /* Before Linux 5.6, and in some sandboxes. */
    if (!follow_links)
        return find_without_links(root, path);
    return root >= 0 ? openat(root, path + strspn(path, "/"), FIND) : open(path, FIND);
}

int open_in_root(int root, const char *path, bool follow_links)
{
    int found = find_in_root(root, path, follow_links);
    if (found < 0)
        return -errno;
    int fd = is_kernel_interface(found) ? -EINVAL : hpci_reopen_regular(found);
    close(found);
    return fd;
}

/* For a file of another mount namespace, the link gives the path that it has there. */
bool local_path_of(int fd, char path[PATH_MAX])
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = '\0';
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && lstat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

/* A file's own mode says too little: a private folder is what keeps most secrets. */
bool path_is_public(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !(status.st_mode & S_IROTH))
        return false;
    char folder[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        if (stat(folder, &status) != 0 || !(status.st_mode & S_IXOTH))
            return false;
    }
    return true;
}
