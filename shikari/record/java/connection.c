#include "shikari/record/java/connection.h"

#include "base/clock.h"
#include "base/file.h"
#include "cli/exit.h"
#include "shikari/store/memory.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    READ_BYTES = 64 * 1024,
    RELEASED_BYTES = 1 << 20, /* at a time */
};

struct connection *connection_new(int socket)
{
    struct connection *connection = NEW_ARRAY(struct connection, 1);
    struct ucred peer = {0};
    socklen_t size = sizeof peer;

    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    *connection = (struct connection){.pid = peer.pid, .socket = socket, .log = -1};
    return connection;
}

/* An idle JVM keeps the log open until its next event, so it is emptied here. */
void connection_free(struct connection *connection)
{
    hpci_close(&connection->socket);
    if (connection->log >= 0)
        fallocate(connection->log, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, INT64_MAX / 2);
    hpci_close(&connection->log);
    hpci_buffer_free(&connection->bytes);
    jvm_free(&connection->jvm);
    free(connection);
}

/* Only a memfd has seals, and reading one never waits. */
void connection_check(struct connection *connection, const char *key)
{
    _Alignas(struct cmsghdr) char control[CMSG_LEN(sizeof(int))];
    char given[JAVA_KEY_LENGTH + 2] = "";
    struct msghdr message = {.msg_iov = &(struct iovec){given, sizeof given - 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    int log = -1;

    if (connection->socket < 0)
        return;
    const ssize_t size = recvmsg(connection->socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    const struct cmsghdr *rights = size >= 0 ? CMSG_FIRSTHDR(&message) : NULL;
    if (rights && rights->cmsg_type == SCM_RIGHTS && rights->cmsg_len == sizeof control)
        memcpy(&log, CMSG_DATA(rights), sizeof log);
    if (connection->log < 0 && strcmp(given, key) == 0 && fcntl(log, F_GET_SEALS) >= 0) {
        connection->log = log;
        return;
    }
    hpci_close(&log);
    hpci_close(&connection->socket);
    connection->ended = hpci_now();
}

static bool read_more(struct connection *connection)
{
    struct hpci_buffer *bytes = &connection->bytes;
    char chunk[READ_BYTES];

    connection->read_at = hpci_now();
    const ssize_t size = pread(connection->log, chunk, sizeof chunk, (off_t)connection->offset);
    connection->is_drained = size < READ_BYTES;
    if (size <= 0)
        return false;
    if (connection->taken) {
        memmove(bytes->data, bytes->data + connection->taken, bytes->size - connection->taken);
        hpci_buffer_truncate(bytes, bytes->size - connection->taken);
        connection->taken = 0;
    }
    hpci_buffer_add(bytes, chunk, (size_t)size);
    or_die(hpci_buffer_status(bytes));
    connection->offset += (uint64_t)size;
    for (; connection->offset - connection->released >= RELEASED_BYTES;
         connection->released += RELEASED_BYTES)
        fallocate(connection->log, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  (off_t)connection->released, RELEASED_BYTES);
    return true;
}

/* The next record if all of it has been read. */
static bool peek(struct connection *connection, struct java_record *record)
{
    const size_t left = connection->bytes.size - connection->taken;

    if (left < sizeof *record)
        return false;
    memcpy(record, connection->bytes.data + connection->taken, sizeof *record);
    /* A JVM in a time namespace has another clock. */
    record->time = MIN(record->time, connection->read_at);
    connection->is_broken = record->size < sizeof *record || record->size > JAVA_MAX_RECORD ||
                            record->size % JAVA_ALIGNMENT;
    return !connection->is_broken && record->size <= left;
}

void connection_advance(struct connection *connection, uint64_t time,
                        const struct java_listener *listener)
{
    struct java_record record;

    time = MIN(time, hpci_now());
    while (connection->log >= 0 && !connection->is_broken) {
        if (!peek(connection, &record)) {
            if ((connection->is_drained && connection->read_at >= time) || !read_more(connection))
                return;
            continue;
        }
        if (record.time > time)
            return;
        const char *body = connection->bytes.data + connection->taken + sizeof record;
        connection->taken += record.size;
        if (record.kind < JAVA_FIRST_TRACED)
            jvm_take(&connection->jvm, &record, body);
        else if (listener->take)
            listener->take(listener->context, connection->pid, &connection->jvm, &record, body);
    }
}
