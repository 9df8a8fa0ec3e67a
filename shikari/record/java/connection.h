/* shikari's end of the channel to one agent, which agent/protocol.h describes. */
#ifndef SHIKARI_RECORD_JAVA_CONNECTION_H
#define SHIKARI_RECORD_JAVA_CONNECTION_H

#include "shikari/record/java/jvm.h"

/* Gets a record of the kind JAVA_FIRST_TRACED or later. `body` is aligned, and has the record's
 * size less that of its header. */
struct java_listener {
    void (*take)(void *context, int32_t pid, struct jvm *jvm, const struct java_record *record,
                 const void *body);
    void *context;
};

struct connection {
    int32_t pid;
    int socket;        /* -1 once the JVM has ended */
    int log;           /* -1 until the agent has sent it */
    uint64_t ended;    /* a time, or 0 */
    uint64_t read_at;  /* the time of the last read */
    uint64_t offset;   /* of the next read */
    uint64_t released; /* the bytes of the log whose memory has been given back */
    bool is_drained;   /* that read reached the end */
    bool is_broken;
    struct hpci_buffer bytes;
    size_t taken; /* of `bytes` */
    struct jvm jvm;
};

/* Takes over an accepted socket. */
struct connection *connection_new(int socket);
void connection_free(struct connection *connection);

/* Takes the agent's log if that has come, with the right key, and notices the JVM's end. */
void connection_check(struct connection *connection, const char *key);

/* Takes the records that were written up to `time`. */
void connection_advance(struct connection *connection, uint64_t time,
                        const struct java_listener *listener);

#endif
