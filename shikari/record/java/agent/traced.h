/* What the agent tells shikari under the presets allocations and calls. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_TRACED_H
#define SHIKARI_RECORD_JAVA_AGENT_TRACED_H

#include "shikari/record/java/agent/protocol.h"

#include <stdbool.h>
#include <string.h>

/* Under the preset calls: the value of --classes with slashes for dots, or "" for the default. */
#define CLASSES_VARIABLE "_SHIKARI_CLASSES"
/* The agent's option under the preset allocations: the bytes between samples, or 0 to adapt. */
#define OBJECTS_OPTION "objects"

enum {
    JAVA_OBJECT = JAVA_FIRST_TRACED, /* struct java_object */
    JAVA_CHOSEN,                     /* struct java_chosen */
    JAVA_TRACING,                    /* a uint32_t: 1 if tracing has begun, 0 if the JVM refused */
};

enum {
    JAVA_MAX_FRAMES = 1024
};

struct java_frame {
    uint64_t method; /* id */
    int64_t bci;
};

/* A sampled object. Followed by its frames, innermost first, and by its class's signature with a
 * NUL. */
struct java_object {
    uint64_t size;
    uint32_t interval; /* the mean of the bytes between samples; 0 if every object is taken */
    uint32_t wanted_interval; /* the same, as it is set; a thread takes it up after a sample */
    uint32_t unused;
    int32_t tid; /* in the JVM's PID namespace */
    uint32_t depth, truncated;
    char thread_name[16];
};

/* A class that was chosen. Followed by its name, with slashes and a NUL. */
struct java_chosen {
    int32_t left_out; /* methods that got no probes; -1 for all */
};

/* Whether a record's body has a text, with its NUL, at `offset`. */
static inline bool java_ends_in_text(const void *body, size_t size, size_t offset)
{
    return offset < size && memchr((const char *)body + offset, '\0', size - offset);
}

/* Whether an item of --classes, `length` bytes long, chooses a class. It may name the class, one
 * that encloses it or a package above it, or end in a star. */
static inline bool java_item_chooses(const char *item, size_t length, const char *class)
{
    if (length && item[length - 1] == '*')
        return strncmp(item, class, length - 1) == 0;
    return strncmp(item, class, length) == 0 && strchr("/$", class[length]);
}

#endif
