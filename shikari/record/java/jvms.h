/* The JVMs of one recording whose agents have connected. */
#ifndef SHIKARI_RECORD_JAVA_JVMS_H
#define SHIKARI_RECORD_JAVA_JVMS_H

#include "shikari/record/java/connection.h"

struct jvms;

struct jvms *jvms_new(void);
void jvms_free(struct jvms *jvms);

/* For a source, while it is created. The value may hold neither a semicolon nor a double quote. */
void jvms_add_option(struct jvms *jvms, const char *name, const char *value);
/* Records are then taken as soon as they come, in jvms_poll(). */
void jvms_listen(struct jvms *jvms, struct java_listener listener);

/* Adds the agent's options, for a JVM that knows the socket by this name. */
void jvms_add_agent_options(const struct jvms *jvms, const char *socket_name,
                            struct hpci_buffer *out);

/* The name of a socket that takes connections until the end, or NULL after hpci_fail(). */
const char *jvms_open_socket(struct jvms *jvms);
/* Takes the connections that wait at another socket. */
void jvms_accept(struct jvms *jvms, int socket);

/* Call between polls of the source. No sample that is older than `settled` may follow. */
void jvms_poll(struct jvms *jvms, uint64_t settled);

/* The process's JVM as it was at `time`, or now for 0; or NULL. It is valid until the next poll.
 * `jvms` may be NULL. */
struct jvm *jvms_find(struct jvms *jvms, int32_t pid, uint64_t time);

/* Tells of a process that has mapped a JVM. */
void jvms_expect(struct jvms *jvms, int32_t pid);

/* What kept JVMs from being described in full. */
struct jvms_shortfall {
    int32_t without_agent; /* each is the pid of such a JVM, or 0 */
    int32_t without_code, without_bytecodes, cut_short;
    bool has_any; /* JVM with an agent */
};

struct jvms_shortfall jvms_shortfall(struct jvms *jvms);

#endif
