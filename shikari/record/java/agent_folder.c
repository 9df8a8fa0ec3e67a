#include "shikari/record/java/agent_folder.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LARGEST_AGENT = 64 << 20
};

/* Whoever owns that /tmp could put another folder in its place, so it is used by its descriptor. */
int agent_folder_make(struct agent_folder *folder, int tmp)
{
    char path[64];
    struct stat status;

    *folder = (struct agent_folder){.tmp = tmp, .fd = -1};
    snprintf(path, sizeof path, "/proc/self/fd/%d/.shikari-XXXXXX", tmp);
    if (!mkdtemp(path))
        return hpci_fail_errno("cannot write to its /tmp");
    snprintf(folder->path, sizeof folder->path, "/tmp/%s", hpci_base_name(path));
    folder->fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fstat(folder->fd, &status) == 0 && status.st_uid == geteuid() &&
        fchmod(folder->fd, 0711) == 0)
        return 0;
    agent_folder_remove(folder);
    return hpci_fail(EPERM, "cannot make a folder of its own in its /tmp");
}

int agent_folder_copy(const struct agent_folder *folder, const char *agent)
{
    struct hpci_buffer bytes = {0};
    struct statvfs system;

    if (fstatvfs(folder->fd, &system) == 0 && (system.f_flag & ST_NOEXEC))
        return hpci_fail(EACCES, "it cannot read %s, and its /tmp is mounted noexec", agent);
    int copy = openat(folder->fd, AGENT_FOLDER_COPY, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int status = copy < 0 || fchmod(copy, 0644) != 0
                     ? hpci_fail_errno("cannot copy the agent to its /tmp")
                     : hpci_read_file(agent, LARGEST_AGENT, &bytes);
    if (status >= 0)
        status = hpci_write_all(copy, "a copy of the agent", bytes.data, bytes.size);
    hpci_close(&copy);
    hpci_buffer_free(&bytes);
    return status;
}

int agent_folder_listen(const struct agent_folder *folder)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" AGENT_FOLDER_SOCKET,
             folder->fd);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
        chmod(address.sun_path, 0666) == 0 && listen(listener, 1) == 0)
        return listener;
    hpci_close(&listener);
    return hpci_fail_errno("cannot make a socket in its /tmp");
}

void agent_folder_remove(struct agent_folder *folder)
{
    unlinkat(folder->fd, AGENT_FOLDER_COPY, 0);
    unlinkat(folder->fd, AGENT_FOLDER_SOCKET, 0);
    hpci_close(&folder->fd);
    unlinkat(folder->tmp, hpci_base_name(folder->path), AT_REMOVEDIR);
}
