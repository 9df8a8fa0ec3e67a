#include "shikari/store/destination.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/output.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct old_name {
    char text[PATH_MAX + sizeof ".old"];
};

static struct old_name old_name_of(const char *path)
{
    struct old_name name;
    snprintf(name.text, sizeof name.text, "%s.old", path);
    return name;
}

static int refuse(const char *path)
{
    return hpci_fail(errno, "cannot write %s: %s; choose another place with -o", path,
                     strerror(errno));
}

static int open_standard_output(struct destination *destination)
{
    if (isatty(STDOUT_FILENO))
        return hpci_fail(EINVAL, "a recording is not text; send it to a pipe or a file, "
                                 "as in `-o - | shikari report -i -`");
    destination->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return destination->fd < 0 ? refuse("standard output") : 0;
}

/* Any other link or FIFO may have been planted for a root tool, and is moved aside like a file. */
static bool is_stream(const char *path, const struct stat *found)
{
    if (S_ISLNK(found->st_mode))
        return hpci_starts_with(path, "/dev/fd/") || hpci_starts_with(path, "/dev/std") ||
               hpci_starts_with(path, "/proc/self/fd/");
    if (S_ISFIFO(found->st_mode))
        return found->st_uid == geteuid();
    return S_ISCHR(found->st_mode) || S_ISDIR(found->st_mode) || S_ISBLK(found->st_mode);
}

static int open_stream(struct destination *destination, const char *path, const struct stat *found)
{
    if (S_ISBLK(found->st_mode))
        return hpci_fail(EINVAL, "%s is a disk; give -o the name of a file", path);
    int follow = S_ISLNK(found->st_mode) ? 0 : O_NOFOLLOW;
    destination->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | follow);
    return destination->fd < 0 ? refuse(path) : 0;
}

int destination_open(struct destination *destination, const char *path)
{
    *destination = (struct destination){.fd = -1};
    if (strcmp(path, "-") == 0)
        return open_standard_output(destination);
    struct stat found;
    if (lstat(path, &found) == 0) {
        if (is_stream(path, &found))
            return open_stream(destination, path, &found);
        int status = S_ISREG(found.st_mode) ? cli_output_check_earlier(path) : 0;
        if (status < 0)
            return status;
        if (rename(path, old_name_of(path).text) < 0)
            return hpci_fail(errno, "cannot keep %s as %s.old: %s; choose another name with -o",
                             path, path, strerror(errno));
        destination->kept_old = true;
    }
    destination->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    destination->created = destination->fd >= 0;
    if (destination->created) {
        cli_output_claim(destination->fd, path); /* a new file has no other writer */
        return 0;
    }
    int error = refuse(path);
    destination_discard(destination, path);
    return error;
}

void destination_discard(const struct destination *destination, const char *path)
{
    if (destination->kept_old)
        rename(old_name_of(path).text, path);
    else if (destination->created)
        unlink(path);
}
