#include "base/array.h"
#include "base/deadline.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/opts.h"
#include "remote/call.h"
#include "remote/users.h"
#include "target/target.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    BACKLOG = 4096,
    MAX_SILENT_PEERS = 128, /* connected, with no request yet; one more displaces one of them */
    TURNS_PER_CALL = 256,   /* so that a flood of refused peers cannot hold the caller */
};

/* A listening socket, or a connection that came from one. */
struct endpoint {
    int fd;
    enum hpci_socket_kind channel;
    int pid;
};

struct hpc_listener {
    const hpc_target *target;
    struct hpci_users users;
    int owner;
    int epoll;
    int reserve; /* given up for a moment when no descriptor is left to accept with */
    HPCI_ARRAY(struct endpoint) doors;
    struct endpoint silent[MAX_SILENT_PEERS];
    size_t next_silent;
    int beating_pid; /* the last process whose heartbeat passed the check */
    int waiting;     /* the connection of `request`, or -1 */
    struct hpc_request request;
    char label[HPC_LABEL_MAX + 1];
};

/* An event's number is an index into `silent`, or past that into `doors`. */
static int watch(const hpc_listener *listener, int fd, size_t number)
{
    struct epoll_event event = {.events = EPOLLIN, .data.u64 = number};
    return epoll_ctl(listener->epoll, EPOLL_CTL_ADD, fd, &event);
}

static int bind_free_slot(int fd, enum hpci_socket_kind channel, int key)
{
    for (int slot = 0; slot < hpci_address_slots(key); slot++) {
        struct sockaddr_un name;
        socklen_t length = hpci_address_format((struct hpci_address){channel, key, slot}, &name);
        if (bind(fd, (const struct sockaddr *)&name, length) == 0)
            return 0;
        if (errno != EADDRINUSE)
            return hpci_fail_errno("cannot name the remote hook's socket");
    }
    return hpci_fail(EADDRINUSE, "%d tools are listening to this target already; end one of them",
                     hpci_address_slots(key));
}

static int open_door(hpc_listener *listener, enum hpci_socket_kind channel, int key)
{
    int fd = hpci_protocol_socket();
    if (fd < 0 && errno == EMFILE && hpci_raise_descriptor_limit())
        fd = hpci_protocol_socket();
    if (fd < 0)
        return hpci_fail_errno("cannot make a socket for the remote hook");
    int result = bind_free_slot(fd, channel, key);
    if (result == 0 && (listen(fd, BACKLOG) < 0 ||
                        watch(listener, fd, MAX_SILENT_PEERS + listener->doors.count) < 0))
        result = hpci_fail_errno("cannot listen for the remote hook");
    if (result == 0)
        result = HPCI_PUSH(&listener->doors, (struct endpoint){fd, channel, 0});
    if (result < 0)
        close(fd);
    return result;
}

static int open_doors(hpc_listener *listener, enum hpci_socket_kind channel)
{
    const int *pids;
    size_t count = hpc_target_processes(listener->target, &pids);
    int result = count ? 0 : open_door(listener, channel, HPCI_KEY_MACHINE);
    for (size_t i = 0; result == 0 && i < count; i++)
        result = open_door(listener, channel, pids[i]);
    return result;
}

static int set_up(hpc_listener *listener, const struct hpc_listener_opts *opts)
{
    listener->owner = getpid();
    listener->waiting = -1;
    listener->beating_pid = -1;
    for (size_t i = 0; i < MAX_SILENT_PEERS; i++)
        listener->silent[i].fd = -1;
    listener->reserve = open("/", O_PATH | O_CLOEXEC);
    listener->epoll = epoll_create1(EPOLL_CLOEXEC);
    if (listener->epoll < 0)
        return hpci_fail_errno("cannot listen for the remote hook");
    int result = hpci_users_find(&listener->users, opts->user);
    if (result == 0)
        result = open_doors(listener, HPCI_SOCKET_HOOK);
    if (result == 0 && (opts->flags & HPC_LISTENER_HEARTBEATS))
        result = open_doors(listener, HPCI_SOCKET_HEARTBEAT);
    return result < 0 ? result : open_door(listener, HPCI_SOCKET_CONTROL, listener->owner);
}

hpc_listener *hpc_listener_open(const hpc_target *target, const struct hpc_listener_opts *opts)
{
    struct hpc_listener_opts ours;
    if (hpci_opts_copy(&ours, sizeof ours, opts) < 0)
        return NULL;
    if (ours.flags & ~(uint32_t)HPC_LISTENER_HEARTBEATS) {
        hpci_fail(EINVAL, "this libhpc lacks the listener flags %#x; install a newer one",
                  ours.flags & ~(uint32_t)HPC_LISTENER_HEARTBEATS);
        return NULL;
    }
    if (!target) {
        hpci_fail(EINVAL, "a listener needs a target; open one with hpc_target_open()");
        return NULL;
    }
    hpc_listener *listener = calloc(1, sizeof *listener);
    if (!listener) {
        hpci_fail_memory();
        return NULL;
    }
    listener->target = target;
    int result = set_up(listener, &ours);
    if (result == 0)
        return listener;
    hpc_listener_close(listener);
    errno = -result;
    return NULL;
}

int hpc_listener_fd(const hpc_listener *listener)
{
    return listener->epoll;
}

/* Closing a socket with unread data would reset it, and the peer would never see the answer. */
static void answer_and_close(int fd, int result)
{
    const struct hpci_reply reply = hpci_reply_encode(result);
    char unread;
    shutdown(fd, SHUT_RD);
    recv(fd, &unread, 1, 0);
    send(fd, &reply, sizeof reply, MSG_NOSIGNAL);
    close(fd);
}

static bool has_hung_up(int fd)
{
    struct pollfd state = {.fd = fd, .events = POLLRDHUP};
    return poll(&state, 1, 0) > 0;
}

static bool fits_channel(enum hpc_request_kind kind, enum hpci_socket_kind channel)
{
    return (kind == HPC_REQUEST_HEARTBEAT) == (channel == HPCI_SOCKET_HEARTBEAT) &&
           (kind != HPC_REQUEST_TOGGLE || channel == HPCI_SOCKET_CONTROL);
}

static int check_request(hpc_listener *listener, struct endpoint peer)
{
    const enum hpc_request_kind kind = listener->request.kind;
    if (!fits_channel(kind, peer.channel))
        return -EOPNOTSUPP;
    /* Its sender has given up and moved on: a span opened now would be the wrong one. */
    if (kind != HPC_REQUEST_STOP && kind != HPC_REQUEST_HEARTBEAT && has_hung_up(peer.fd))
        return -ETIMEDOUT;
    const bool beat = kind == HPC_REQUEST_HEARTBEAT;
    if (peer.channel == HPCI_SOCKET_CONTROL || (beat && peer.pid == listener->beating_pid))
        return 0;
    if (!hpci_target_contains(listener->target, peer.pid))
        return -ENOTCONN;
    if (beat)
        listener->beating_pid = peer.pid;
    return 0;
}

static struct endpoint take_silent(hpc_listener *listener, size_t index)
{
    const struct endpoint peer = listener->silent[index];
    epoll_ctl(listener->epoll, EPOLL_CTL_DEL, peer.fd, NULL);
    listener->silent[index].fd = -1;
    return peer;
}

static void keep_silent(hpc_listener *listener, struct endpoint peer)
{
    size_t index = listener->next_silent++ % MAX_SILENT_PEERS;
    for (size_t i = 0; i < MAX_SILENT_PEERS && listener->silent[index].fd >= 0; i++)
        index = (index + 1) % MAX_SILENT_PEERS;
    if (listener->silent[index].fd >= 0)
        answer_and_close(take_silent(listener, index).fd, -EBUSY);
    if (watch(listener, peer.fd, index) == 0)
        listener->silent[index] = peer;
    else
        answer_and_close(peer.fd, -errno);
}

/* Takes over the connection, and returns whether it gave a request. */
static bool receive(hpc_listener *listener, struct endpoint peer)
{
    char bytes[HPCI_PACKET_MAX + 1];
    ssize_t size = recv(peer.fd, bytes, sizeof bytes, 0);
    if (size < 0 && errno == EAGAIN) {
        keep_silent(listener, peer);
        return false;
    }
    int result = hpci_request_decode(bytes, size < 0 ? 0 : (size_t)size, &listener->request,
                                     listener->label);
    if (result == 0)
        result = check_request(listener, peer);
    if (result < 0) {
        answer_and_close(peer.fd, result);
        return false;
    }
    listener->request.pid = peer.pid;
    listener->request.from_control = peer.channel == HPCI_SOCKET_CONTROL;
    listener->waiting = peer.fd;
    return true;
}

static int accept_peer(hpc_listener *listener, int door)
{
    if (listener->reserve < 0)
        listener->reserve = open("/", O_PATH | O_CLOEXEC);
    int fd = accept4(door, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (fd >= 0 || (errno != EMFILE && errno != ENFILE))
        return fd;
    if (!hpci_raise_descriptor_limit())
        hpci_close(&listener->reserve);
    return accept4(door, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
}

static bool admit(hpc_listener *listener, struct endpoint door)
{
    int fd = accept_peer(listener, door.fd);
    if (fd < 0)
        return false;
    const struct ucred peer = hpci_call_peer(fd);
    if (hpci_users_accept(&listener->users, peer.uid))
        return receive(listener, (struct endpoint){fd, door.channel, peer.pid});
    answer_and_close(fd, -EACCES);
    return false;
}

int hpc_listener_next(hpc_listener *listener, const struct hpc_request **request, int timeout_ms)
{
    if (listener->owner != getpid())
        return hpci_fail(EPERM, "this listener belongs to the parent process; open another");
    hpc_listener_reply(listener, 0);
    const uint64_t deadline = hpci_deadline(timeout_ms);
    for (size_t turn = 0; turn < TURNS_PER_CALL || hpci_ms_until(deadline) != 0; turn++) {
        struct epoll_event event;
        if (epoll_wait(listener->epoll, &event, 1, hpci_ms_until(deadline)) <= 0)
            break;
        const size_t number = event.data.u64;
        if (number < MAX_SILENT_PEERS
                ? receive(listener, take_silent(listener, number))
                : admit(listener, listener->doors.items[number - MAX_SILENT_PEERS])) {
            *request = &listener->request;
            return 1;
        }
    }
    return 0;
}

void hpc_listener_reply(hpc_listener *listener, int result)
{
    if (listener->waiting >= 0)
        answer_and_close(listener->waiting, result < 0 ? result : 0);
    listener->waiting = -1;
}

void hpc_listener_close(hpc_listener *listener)
{
    if (!listener)
        return;
    HPCI_EACH(door, &listener->doors) {
        /* A forked child may hold a copy, which must not leave callers waiting. */
        if (listener->owner == getpid())
            shutdown(door->fd, SHUT_RDWR);
        close(door->fd);
    }
    HPCI_ARRAY_FREE(&listener->doors);
    for (size_t i = 0; i < MAX_SILENT_PEERS; i++)
        hpci_close(&listener->silent[i].fd);
    hpci_close(&listener->waiting);
    hpci_close(&listener->reserve);
    hpci_close(&listener->epoll);
    free(listener);
}
