/* The way by which the Java agent sends its probes through the library of the preset calls. */
#ifndef SHIKARI_RECORD_PRELOAD_JAVA_PROBE_H
#define SHIKARI_RECORD_PRELOAD_JAVA_PROBE_H

#include <stdint.h>

#define JAVA_PROBE_SENDER "shikari_send_java_probe"

enum java_probe {
    JAVA_PROBE_ENTER,
    JAVA_PROBE_LEAVE,     /* the innermost call; no method is given */
    JAVA_PROBE_CLOSE_ALL, /* of the thread's open calls */
    JAVA_PROBE_REOPEN,    /* a call that has been counted */
};

/* `method` is an id that the agent has described. */
typedef void java_probe_sender(enum java_probe probe, uint64_t method);

#endif
