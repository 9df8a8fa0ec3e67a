#include "shikari/record/java/jvms.h"

#include "base/clock.h"
#include "base/file.h"
#include "cli/exit.h"
#include "shikari/store/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define LOOK_AHEAD (2 * HPCI_SECOND)

enum {
    MOST_WITHOUT_KEY = 64, /* connections; anyone can make one */
    EXPECTED = 1,
    CONNECTED = 2,
};

struct jvms {
    HPCI_ARRAY(struct connection *) connections; /* the newest last */
    int socket;
    char socket_name[32], key[JAVA_KEY_LENGTH + 1];
    uint64_t checked_at;
    struct hpci_buffer options;
    struct java_listener listener;
    struct hpci_map seen; /* from a pid to EXPECTED and CONNECTED */
    struct jvms_shortfall shortfall;
};

static uint64_t random_word(void)
{
    uint64_t word;

    return getrandom(&word, sizeof word, 0) == sizeof word ? word : hpci_hash_u64(hpci_now());
}

struct jvms *jvms_new(void)
{
    struct jvms *jvms = NEW_ARRAY(struct jvms, 1);

    jvms->socket = -1;
    snprintf(jvms->key, sizeof jvms->key, "%016" PRIx64, random_word());
    return jvms;
}

void jvms_free(struct jvms *jvms)
{
    if (!jvms)
        return;
    HPCI_EACH(connection, &jvms->connections)
        connection_free(*connection);
    HPCI_ARRAY_FREE(&jvms->connections);
    hpci_close(&jvms->socket);
    hpci_buffer_free(&jvms->options);
    hpci_map_free(&jvms->seen);
    free(jvms);
}

void jvms_add_option(struct jvms *jvms, const char *name, const char *value)
{
    hpci_buffer_printf(&jvms->options, ";%s=%s", name, value);
    or_die(hpci_buffer_status(&jvms->options));
}

void jvms_listen(struct jvms *jvms, struct java_listener listener)
{
    jvms->listener = listener;
}

void jvms_add_agent_options(const struct jvms *jvms, const char *socket_name,
                            struct hpci_buffer *out)
{
    hpci_buffer_printf(out, "socket=%s;key=%s%s", socket_name, jvms->key,
                       hpci_buffer_string(&jvms->options));
}

const char *jvms_open_socket(struct jvms *jvms)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t length = (size_t)snprintf(jvms->socket_name, sizeof jvms->socket_name,
                                           "@shikari-%08" PRIx32, (uint32_t)random_word());

    memcpy(address.sun_path + 1, jvms->socket_name + 1, length - 1);
    jvms->socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (bind(jvms->socket, (struct sockaddr *)&address,
             (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length)) == 0 &&
        listen(jvms->socket, SOMAXCONN) == 0)
        return jvms->socket_name;
    hpci_fail_errno("cannot listen for Java's agent");
    hpci_close(&jvms->socket);
    return NULL;
}

static void mark(struct jvms *jvms, int32_t pid, uint64_t flag)
{
    *(uint64_t *)must(hpci_map_slot(&jvms->seen, (uint32_t)pid)) |= flag;
}

void jvms_expect(struct jvms *jvms, int32_t pid)
{
    mark(jvms, pid, EXPECTED);
}

void jvms_accept(struct jvms *jvms, int socket)
{
    size_t without_key = 0;

    HPCI_EACH(connection, &jvms->connections) {
        connection_check(*connection, jvms->key);
        without_key += (*connection)->log < 0;
    }
    for (int accepted; socket >= 0 && without_key < MOST_WITHOUT_KEY &&
                       (accepted = accept4(socket, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        struct connection *connection = connection_new(accepted);
        or_die(HPCI_PUSH(&jvms->connections, connection));
        connection_check(connection, jvms->key);
        without_key += connection->log < 0;
    }
}

static void check_all(struct jvms *jvms)
{
    jvms->checked_at = hpci_now();
    jvms_accept(jvms, jvms->socket);
}

static void note_shortfall(struct jvms *jvms, const struct connection *connection)
{
    const struct jvm *jvm = &connection->jvm;
    struct jvms_shortfall *shortfall = &jvms->shortfall;

    if (connection->log < 0)
        return;
    mark(jvms, connection->pid, CONNECTED);
    shortfall->has_any = true;
    if (jvm->is_full || connection->is_broken)
        shortfall->cut_short = connection->pid;
    if (jvm->is_ready && !(jvm->ready.abilities & JAVA_KNOWS_CODE))
        shortfall->without_code = connection->pid;
    else if (jvm->is_ready && !(jvm->ready.abilities & JAVA_KNOWS_BYTECODES))
        shortfall->without_bytecodes = connection->pid;
}

void jvms_poll(struct jvms *jvms, uint64_t settled)
{
    size_t kept = 0;

    check_all(jvms);
    for (size_t i = 0; i < jvms->connections.count; i++) {
        struct connection *connection = jvms->connections.items[i];
        connection_advance(connection, jvms->listener.take ? UINT64_MAX : settled, &jvms->listener);
        jvm_set_time(&connection->jvm, settled);
        if (connection->ended && (connection->ended < settled || connection->log < 0)) {
            note_shortfall(jvms, connection);
            connection_free(connection);
        } else {
            jvms->connections.items[kept++] = connection;
        }
    }
    jvms->connections.count = kept;
}

struct jvm *jvms_find(struct jvms *jvms, int32_t pid, uint64_t time)
{
    if (!jvms)
        return NULL;
    time = time ? time : hpci_now();
    const uint64_t *seen = hpci_map_find(&jvms->seen, (uint32_t)pid);
    if (time > jvms->checked_at && seen && *seen == EXPECTED)
        check_all(jvms);
    for (size_t i = jvms->connections.count; i-- > 0;) {
        struct connection *connection = jvms->connections.items[i];
        struct jvm *jvm = &connection->jvm;
        if (connection->pid != pid || connection->log < 0 ||
            (connection->ended && connection->ended < time))
            continue;
        mark(jvms, pid, CONNECTED);
        connection_advance(connection, time + LOOK_AHEAD, &jvms->listener);
        jvm_set_time(jvm, time);
        return !jvm->is_ready || (jvm->ready.abilities & JAVA_KNOWS_CODE) ? jvm : NULL;
    }
    return NULL;
}

struct jvms_shortfall jvms_shortfall(struct jvms *jvms)
{
    size_t cursor = 0;

    check_all(jvms);
    HPCI_EACH(connection, &jvms->connections) {
        if (!(*connection)->jvm.is_ready)
            connection_advance(*connection, UINT64_MAX, &jvms->listener);
        note_shortfall(jvms, *connection);
    }
    for (const struct hpci_map_entry *entry; (entry = hpci_map_next(&jvms->seen, &cursor));)
        if (entry->value == EXPECTED)
            jvms->shortfall.without_agent = (int32_t)entry->key;
    return jvms->shortfall;
}
