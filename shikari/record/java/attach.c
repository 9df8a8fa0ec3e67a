#include "shikari/record/java/attach.h"

#include "base/deadline.h"
#include "base/file.h"
#include "base/procfs.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/record/java/agent_folder.h"
#include "shikari/symbols/jit.h"
#include "shikari/symbols/safe_open.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_FILE ".java_pid%u"

enum {
    OTHERS_TIMEOUT_MS = 3000,
    SOCKET_TIMEOUT_MS = 10000,
    REPLY_TIMEOUT_MS = 60000,
    RETRY_US = 5000,
    LONGEST_ARGUMENT = 1024, /* that HotSpot takes */
};

/* Root means nothing to a JVM in a user namespace. The system calls change this thread alone. */
static int connect_as_owner(int socket, const struct sockaddr_un *address,
                            const struct candidate *jvm)
{
    const gid_t own_gid = getegid();
    const bool changes =
        geteuid() == 0 && jvm->uid != 0 && syscall(SYS_setresgid, -1, jvm->gid, -1) == 0;

    if (changes)
        syscall(SYS_setresuid, -1, jvm->uid, -1);
    const int status = connect(socket, (const struct sockaddr *)address, sizeof *address);
    if (changes &&
        (syscall(SYS_setresuid, -1, 0, -1) != 0 || syscall(SYS_setresgid, -1, own_gid, -1) != 0))
        die("cannot become root again after attaching to a JVM");
    return status;
}

/* Returns -1 unless it is that very process that listens. */
static int connect_to_jvm(int tmp, const struct candidate *jvm)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct ucred peer;
    socklen_t size = sizeof peer;
    struct stat status;
    char name[32];

    snprintf(name, sizeof name, SOCKET_FILE, jvm->own_pid);
    int file = openat(tmp, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", file);
    if (fstat(file, &status) != 0 || !S_ISSOCK(status.st_mode) || status.st_uid != jvm->uid ||
        connect_as_owner(connection, &address, jvm) != 0 ||
        getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.pid != jvm->pid)
        hpci_close(&connection);
    hpci_close(&file);
    return connection;
}

static int wait_for_socket(int tmp, const struct candidate *jvm, int timeout_ms)
{
    const uint64_t deadline = hpci_deadline(timeout_ms);
    int connection;

    while ((connection = connect_to_jvm(tmp, jvm)) < 0 && hpci_now() < deadline &&
           kill(jvm->pid, 0) == 0)
        usleep(RETRY_US);
    return connection;
}

/* The signal makes a JVM print its threads if its socket is open already. */
static int send_signal(int tmp, const struct candidate *jvm)
{
    char name[32];

    snprintf(name, sizeof name, SOCKET_FILE, jvm->own_pid);
    if (faccessat(tmp, name, F_OK, AT_SYMLINK_NOFOLLOW) != 0 && kill(jvm->pid, SIGQUIT) != 0)
        return hpci_fail_errno("cannot signal it");
    const int connection = wait_for_socket(tmp, jvm, SOCKET_TIMEOUT_MS);
    return connection >= 0
               ? connection
               : hpci_fail(ETIMEDOUT, "it opened no attach socket; start it under shikari");
}

/* It also prints them unless it finds a file of this name and owner. One that is there already is
 * that of another tool, which is asking at this moment or has died. */
static int ask_for_socket(int tmp, const struct candidate *jvm)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int connection;
    char name[32];

    snprintf(name, sizeof name, ".attach_pid%u", jvm->own_pid);
    int file = openat(tmp, name, flags, 0600);
    if (file < 0 && errno == EEXIST) {
        if ((connection = wait_for_socket(tmp, jvm, OTHERS_TIMEOUT_MS)) >= 0)
            return connection;
        unlinkat(tmp, name, 0);
        file = openat(tmp, name, flags, 0600);
    }
    if (file < 0)
        return hpci_fail_errno("cannot write to its /tmp");
    connection = fchown(file, jvm->uid, (gid_t)-1) != 0
                     ? hpci_fail_errno("cannot give it a file in its /tmp")
                     : send_signal(tmp, jvm);
    hpci_close(&file);
    unlinkat(tmp, name, 0);
    return connection;
}

static int open_attach_socket(int tmp, const struct candidate *jvm)
{
    const int connection = jvm->is_stopped ? -1 : connect_to_jvm(tmp, jvm);

    if (connection >= 0)
        return connection;
    return jvm->obstacle ? hpci_fail(EPERM, "%s", jvm->obstacle) : ask_for_socket(tmp, jvm);
}

/* The reply is a status, and then what the agent returned or why it could not be loaded. */
static int read_reply(int connection)
{
    const uint64_t deadline = hpci_deadline(REPLY_TIMEOUT_MS);
    char reply[512] = "";
    size_t size = 0;

    for (ssize_t got = 1; got != 0 && size<sizeof reply - 1; size += got> 0 ? (size_t)got : 0) {
        if (poll(&(struct pollfd){connection, POLLIN, 0}, 1, hpci_ms_until(deadline)) == 0)
            return hpci_fail(ETIMEDOUT, "it did not answer within a minute");
        got = read(connection, reply + size, sizeof reply - 1 - size);
        if (got < 0 && errno != EAGAIN && errno != EINTR)
            break;
    }
    if (hpci_starts_with(reply, "0\nreturn code: 0"))
        return 0;
    char *reason = hpci_trim(strchrnul(reply, '\n'));
    for (char *at = reason; (at = strchr(at, '\n'));)
        *at = ' ';
    return hpci_fail(EPROTO, "it answered \"%s\"; start it under shikari", reason);
}

static int request_load(int connection, const char *agent, const struct hpci_buffer *options)
{
    const char *const words[] = {"1", "load", agent, "true", hpci_buffer_string(options)};
    struct hpci_buffer request = {0};

    if (options->size > LONGEST_ARGUMENT)
        return hpci_fail(E2BIG, "it takes only %d bytes of options", LONGEST_ARGUMENT);
    for (size_t i = 0; i < HPCI_COUNT_OF(words); i++)
        hpci_buffer_add(&request, words[i], strlen(words[i]) + 1);
    or_die(hpci_buffer_status(&request));
    const int status = send(connection, request.data, request.size, MSG_NOSIGNAL) < 0
                           ? hpci_fail_errno("cannot write to its attach socket")
                           : read_reply(connection);
    hpci_buffer_free(&request);
    return status;
}

/* With the agent's own path, a second recording does not load it a second time. */
static bool can_read(const struct candidate *jvm, const char *agent)
{
    char path[PATH_MAX + 32];
    struct stat ours, theirs;

    snprintf(path, sizeof path, "/proc/%d/root%s", jvm->pid, agent);
    return stat(agent, &ours) == 0 && stat(path, &theirs) == 0 && ours.st_dev == theirs.st_dev &&
           ours.st_ino == theirs.st_ino && (jvm->uid == geteuid() || path_is_public(agent));
}

static int load(struct jvms *jvms, int connection, const struct agent_folder *folder,
                const char *agent)
{
    struct hpci_buffer options = {0};
    char socket_name[64];
    int listener = agent_folder_listen(folder);

    if (listener < 0)
        return listener;
    snprintf(socket_name, sizeof socket_name, "%s/" AGENT_FOLDER_SOCKET, folder->path);
    jvms_add_agent_options(jvms, socket_name, &options);
    const int status = request_load(connection, agent, &options);
    jvms_accept(jvms, listener);
    hpci_close(&listener);
    hpci_buffer_free(&options);
    return status;
}

static int load_from_folder(struct jvms *jvms, const struct candidate *jvm, int tmp, int connection,
                            const char *agent)
{
    struct agent_folder folder;
    char copy[64];
    int status = agent_folder_make(&folder, tmp);

    if (status < 0)
        return status;
    if (!can_read(jvm, agent)) {
        status = agent_folder_copy(&folder, agent);
        snprintf(copy, sizeof copy, "%s/" AGENT_FOLDER_COPY, folder.path);
        agent = copy;
    }
    if (status >= 0)
        status = load(jvms, connection, &folder, agent);
    agent_folder_remove(&folder);
    return status;
}

int attach_agent(struct jvms *jvms, const struct candidate *jvm, const char *agent)
{
    int tmp = jit_open_tmp((uint32_t)jvm->pid);

    if (tmp < 0)
        return hpci_fail_errno("cannot open its /tmp");
    int connection = open_attach_socket(tmp, jvm);
    const int status =
        connection < 0 ? connection : load_from_folder(jvms, jvm, tmp, connection, agent);
    hpci_close(&connection);
    hpci_close(&tmp);
    return status;
}
