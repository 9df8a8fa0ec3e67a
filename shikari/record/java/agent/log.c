#include "shikari/record/java/agent/log.h"

#include "base/clock.h"
#include "base/file.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LAST_EVENT = 127 /* later JVMs have more events than this build's headers */
};

/* Anyone may take an abstract name once shikari has let go of it. */
static bool is_trusted(int socket)
{
    struct ucred peer;
    socklen_t size = sizeof peer;

    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == 0 || peer.uid == geteuid());
}

static bool connect_to(int socket, const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t length = strlen(name);
    const bool is_abstract = name[0] == '@';

    if (length >= sizeof address.sun_path)
        return false;
    memcpy(address.sun_path + is_abstract, name + is_abstract, length - is_abstract);
    return connect(socket, (struct sockaddr *)&address,
                   (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length)) == 0 &&
           (!is_abstract || is_trusted(socket));
}

static bool send_log(const struct agent *agent, char *key)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof agent->log)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){key, strlen(key)},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *rights = (struct cmsghdr *)control;

    rights->cmsg_len = CMSG_LEN(sizeof agent->log);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(rights), &agent->log, sizeof agent->log);
    return sendmsg(agent->socket, &message, MSG_NOSIGNAL) > 0;
}

bool log_open(struct agent *agent)
{
    char *name = agent_option(agent, "socket"), *key = agent_option(agent, "key");

    agent->socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    agent->log = memfd_create("shikari-java", MFD_CLOEXEC);
    const bool is_open = name && key && connect_to(agent->socket, name) && send_log(agent, key);
    if (!is_open)
        log_close(agent);
    free(name);
    free(key);
    return is_open;
}

void log_close(struct agent *agent)
{
    hpci_close(&agent->socket);
    hpci_close(&agent->log);
    hpci_map_free(&agent->described);
}

size_t log_begin(struct hpci_buffer *out, uint32_t kind, const void *bytes, size_t size)
{
    const size_t record = out->size;

    hpci_buffer_add(out, &(struct java_record){.kind = kind, .time = hpci_now()},
                    sizeof(struct java_record));
    hpci_buffer_add(out, bytes, size);
    return record;
}

void log_end(struct hpci_buffer *out, size_t record)
{
    static const char padding[JAVA_ALIGNMENT];

    hpci_buffer_add(out, padding, -out->size % JAVA_ALIGNMENT);
    if (out->failed)
        return;
    if (out->size - record > JAVA_MAX_RECORD)
        hpci_buffer_truncate(out, record);
    else
        ((struct java_record *)(out->data + record))->size = (uint32_t)(out->size - record);
}

/* The environment is not disposed of, because other threads may be using it. */
static void disable_events(jvmtiEnv *jvmti)
{
    for (int event = JVMTI_MIN_EVENT_TYPE_VAL; event <= LAST_EVENT; event++)
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, (jvmtiEvent)event, NULL);
}

bool log_write(struct agent *agent, struct hpci_buffer *out)
{
    const bool is_whole = !out->failed;

    pthread_mutex_lock(&agent->lock);
    const bool is_open =
        agent->log >= 0 && poll(&(struct pollfd){.fd = agent->socket}, 1, 0) <= 0 &&
        (!is_whole || hpci_write_all(agent->log, "the log", out->data, out->size) == 0);
    if (!is_open)
        log_close(agent);
    pthread_mutex_unlock(&agent->lock);
    hpci_buffer_free(out);
    if (!is_open)
        disable_events(agent->jvmti);
    return is_open && is_whole;
}
