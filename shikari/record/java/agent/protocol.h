/* What the Java agent tells shikari. Both come from one build, and nothing of this is stored.
 *
 * The agent's options are NAME=VALUE, separated by semicolons. It connects to the socket that
 * `socket` names, which is abstract if it begins with @, and sends the text of `key` together with
 * a memfd. To that it appends records, so it never waits for shikari, and what it wrote outlives
 * the JVM. It stops for good once the socket has been closed. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_PROTOCOL_H
#define SHIKARI_RECORD_JAVA_AGENT_PROTOCOL_H

#include <stdint.h>

enum {
    JAVA_KEY_LENGTH = 16,
    JAVA_MAX_RECORD = 16 << 20, /* bytes */
    JAVA_ALIGNMENT = 8,
};

enum java_record_kind {
    JAVA_READY = 1,    /* struct java_ready */
    JAVA_METHOD,       /* struct java_method */
    JAVA_CODE,         /* struct java_code */
    JAVA_UNLOAD,       /* the uint64_t at which a compiled method's code began */
    JAVA_FIRST_TRACED, /* this and later kinds go to the listener of jvms.h */
};

struct java_record {
    uint32_t kind;
    uint32_t size; /* with this header; a multiple of JAVA_ALIGNMENT */
    uint64_t time; /* CLOCK_MONOTONIC nanoseconds */
};

enum java_ability {
    JAVA_KNOWS_CODE = 1 << 0,      /* it is HotSpot, and its code cache can be read */
    JAVA_KNOWS_BYTECODES = 1 << 1, /* methods have addresses */
};

/* All that existed when the agent came has been described. */
struct java_ready {
    uint32_t abilities;
    uint32_t release;              /* such as 21 */
    uint64_t code_start, code_end; /* of the code cache */
};

struct java_line {
    uint16_t bci, line;
};

/* Followed by its lines, and by four texts with a NUL each: the signature of its class, the name of
 * the source file or "", and its own name and signature. A later one with the same id is a new
 * version. */
struct java_method {
    uint64_t id;        /* the jmethodID */
    uint64_t address;   /* of HotSpot's Method, as interpreted frames hold it; or 0 */
    uint64_t bytecodes; /* their address */
    uint32_t bytecode_size;
    uint32_t line_count;
};

#define JAVA_NO_SCOPE UINT32_MAX

/* A position in a method that was compiled or inlined. */
struct java_scope {
    uint64_t method; /* id */
    int32_t bci;
    uint32_t caller; /* an earlier scope, or JAVA_NO_SCOPE */
};

/* The instructions from the previous range's end to this one's come from `scope`. */
struct java_range {
    uint32_t end; /* an offset into the code */
    uint32_t scope;
};

/* A compiled method is followed by its scopes, its ranges and its bytes. A stub is followed by its
 * name and a NUL. */
struct java_code {
    uint64_t start;
    uint64_t method; /* id, or 0 for a stub */
    uint32_t size;
    uint32_t frame_bytes; /* with the return address; 0 if there is no fixed frame */
    uint32_t scope_count, range_count;
};

#endif
