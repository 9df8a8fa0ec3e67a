/* The remote hook: finds the tools that may be measuring the caller, and asks each. */
#include "base/deadline.h"
#include "base/file.h"
#include "base/map.h"
#include "base/procfs.h"
#include "kernel/interruptions.h"
#include "remote/call.h"
#include "simulate/in_process.h"
#include "target/process.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_TOOLS = 32,
    MAX_HEARTBEAT_TOOLS = 8,
    STALL_RECORDS = 16,
    STALL_RETRY_MS = 1000,
    STALL_TIMEOUT_MS = 50,
    MISSES_BEFORE_BACKOFF = 32,
    BACKOFF_MS = 5,
    HEARTBEAT_GAP_MS = 1,
    HEARTBEAT_SEARCH_MS = 100,
};

/* One request on its way to every tool. */
struct broadcast {
    enum hpci_socket_kind socket_kind;
    struct hpci_packet packet;
    int spare; /* a socket that is not connected yet, or -1 */
    int result;
    size_t count;
    struct {
        int fd;
        struct hpci_address address;
    } calls[MAX_TOOLS];
};

/* Tools that let a call time out. They get a short wait now and then, and otherwise none. A race
 * between threads can only make one wait longer or shorter. */
static struct stall {
    atomic_int tool;
    _Atomic uint64_t retry;
} stalls[STALL_RECORDS];

/* A search takes tens of microseconds, which a program that calls in a loop with no tool should not
 * pay each time. Finding a tool clears the count, so the stop of an open span is never skipped. */
static atomic_int misses;
static _Atomic uint64_t backoff_ends;

/* A failure says more than "no tool", and one tool that acted is a success. */
static void note_result(struct broadcast *broadcast, int result)
{
    if (broadcast->result != 0 && result != -ENOTCONN)
        broadcast->result = result;
}

static void send_to(struct broadcast *broadcast, struct hpci_address address)
{
    if (broadcast->count == MAX_TOOLS)
        return;
    int result = hpci_call_connect(&broadcast->spare, address);
    if (result < 0) {
        note_result(broadcast, result);
        return;
    }
    hpci_call_send(broadcast->spare, &broadcast->packet);
    broadcast->calls[broadcast->count].fd = broadcast->spare;
    broadcast->calls[broadcast->count++].address = address;
    broadcast->spare = -1;
}

static void send_to_key(struct broadcast *broadcast, int key)
{
    for (int slot = 0; slot < hpci_address_slots(key); slot++)
        send_to(broadcast, (struct hpci_address){broadcast->socket_kind, key, slot});
}

/* The likeliest keys come first, so that a stop arrives with the least work inside the span. */
static void send_to_all(struct broadcast *broadcast)
{
    const char *variable = getenv(HPCI_TARGET_VARIABLE);
    const int root = variable ? (int)strtol(variable, NULL, 10) : 0;
    const int self = getpid();
    if (root > 0 && root != self)
        send_to_key(broadcast, root);
    send_to_key(broadcast, self);
    send_to_key(broadcast, HPCI_KEY_MACHINE);
    int pid = getppid();
    for (int step = 0; pid > 0 && step < HPCI_MAX_ANCESTORS; step++) {
        if (pid != root)
            send_to_key(broadcast, pid);
        struct hpci_task_stat process;
        pid = pid > 1 && hpci_proc_stat(pid, pid, &process) == 0 ? process.parent : 0;
    }
}

static int await_tool(int fd, uint64_t deadline)
{
    const int tool = hpci_call_peer(fd).pid + 1; /* never 0, which marks a free record */
    struct stall *stall = &stalls[tool % STALL_RECORDS];
    const bool stalled = stall->tool == tool;
    const bool waits = !stalled || hpci_now() >= stall->retry;
    if (stalled)
        deadline = hpci_deadline(waits ? STALL_TIMEOUT_MS : 0);
    int result = hpci_call_await(fd, deadline);
    if (result == -ETIMEDOUT && waits) {
        stall->retry = hpci_deadline(STALL_RETRY_MS);
        stall->tool = tool;
    } else if (result != -ETIMEDOUT && stalled) {
        stall->tool = 0;
    }
    return result;
}

static void open_broadcast(struct broadcast *broadcast, enum hpc_request_kind kind,
                           const char *label)
{
    broadcast->socket_kind =
        kind == HPC_REQUEST_HEARTBEAT ? HPCI_SOCKET_HEARTBEAT : HPCI_SOCKET_HOOK;
    broadcast->spare = -1;
    broadcast->result = -ENOTCONN;
    broadcast->count = 0;
    hpci_request_encode(&broadcast->packet, kind, label);
}

static int close_broadcast(struct broadcast *broadcast)
{
    hpci_close(&broadcast->spare);
    for (size_t i = 0; i < broadcast->count; i++)
        close(broadcast->calls[i].fd);
    return hpci_call_explain(broadcast->result);
}

static void count_search(bool found, int misses_before)
{
    if (found)
        misses = 0;
    else if (misses_before < MISSES_BEFORE_BACKOFF)
        atomic_compare_exchange_strong(&misses, &misses_before, misses_before + 1);
    else
        backoff_ends = hpci_deadline(BACKOFF_MS);
}

static int ask_tools(enum hpc_request_kind kind, const char *label)
{
    const int misses_before = misses;
    if (misses_before == MISSES_BEFORE_BACKOFF && hpci_now() < backoff_ends)
        return hpci_call_explain(-ENOTCONN);
    HPCI_DEFER_CANCELLATION();
    struct broadcast broadcast;
    open_broadcast(&broadcast, kind, label);
    send_to_all(&broadcast);
    const uint64_t deadline = hpci_deadline(HPCI_CALL_TIMEOUT_MS);
    for (size_t i = 0; i < broadcast.count; i++)
        note_result(&broadcast, await_tool(broadcast.calls[i].fd, deadline));
    int result = close_broadcast(&broadcast);
    count_search(result != -ENOTCONN, misses_before);
    return result;
}

HPCI_UNCOUNTED int hpc_remote_start(const char *label)
{
    return HPCI_OUTSIDE_SIMULATOR(ask_tools(HPC_REQUEST_START, label));
}

HPCI_UNCOUNTED int hpc_remote_stop(void)
{
    return HPCI_OUTSIDE_SIMULATOR(ask_tools(HPC_REQUEST_STOP, NULL));
}

HPCI_UNCOUNTED int hpc_remote_mark(const char *label)
{
    return HPCI_OUTSIDE_SIMULATOR(ask_tools(HPC_REQUEST_MARK, label));
}

/* Where this thread's beats went last. */
struct heartbeats {
    uint64_t next_search;
    uint64_t next_beat;
    uint64_t label_hash;
    size_t count;
    struct hpci_address tools[MAX_HEARTBEAT_TOOLS];
};

static int send_heartbeat(struct heartbeats *sent, const char *label, bool search)
{
    HPCI_DEFER_CANCELLATION();
    struct broadcast broadcast;
    open_broadcast(&broadcast, HPC_REQUEST_HEARTBEAT, label);
    if (search)
        send_to_all(&broadcast);
    for (size_t i = 0; !search && i < sent->count; i++)
        send_to(&broadcast, sent->tools[i]);
    sent->count = broadcast.count < MAX_HEARTBEAT_TOOLS ? broadcast.count : MAX_HEARTBEAT_TOOLS;
    for (size_t i = 0; i < sent->count; i++)
        sent->tools[i] = broadcast.calls[i].address;
    if (broadcast.count)
        broadcast.result = 0;
    return close_broadcast(&broadcast);
}

static int beat(const char *label)
{
    static _Thread_local struct heartbeats sent;
    const uint64_t now = hpci_now();
    const bool search = now >= sent.next_search;
    if (!search && sent.count == 0)
        return -ENOTCONN;
    /* A new label always goes out, or a stall would be charged to the one before. */
    const uint64_t label_hash = label ? hpci_hash_bytes(label, strlen(label)) : 0;
    if (!search && now < sent.next_beat && label_hash == sent.label_hash)
        return 0;
    if (search)
        sent.next_search = now + HEARTBEAT_SEARCH_MS * HPCI_MILLISECOND;
    sent.next_beat = now + HEARTBEAT_GAP_MS * HPCI_MILLISECOND;
    sent.label_hash = label_hash;
    return send_heartbeat(&sent, label, search);
}

HPCI_UNCOUNTED int hpc_remote_heartbeat(const char *label)
{
    return HPCI_OUTSIDE_SIMULATOR(beat(label));
}
