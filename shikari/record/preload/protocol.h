/* The messages that the library that shikari preloads into a program sends through the arena. */
#ifndef SHIKARI_RECORD_PRELOAD_PROTOCOL_H
#define SHIKARI_RECORD_PRELOAD_PROTOCOL_H

#include "arena/layout.h"

#define ARENA_VARIABLE "_SHIKARI_ARENA"

enum {
    SAVED_REGISTERS = 12,
    CALIBRATION_CALLS = 1024,
};

enum message_type {
    MESSAGE_THREAD = MESSAGE_WRAP + 1,
    MESSAGE_MAPPING,
    MESSAGE_NO_MAPS, /* the thread cannot open its maps, and waits while the recorder reads them */
    MESSAGE_STACK,
    MESSAGE_EXEC,
    MESSAGE_EXEC_CUT_OFF, /* the new program will not find its way here */
    MESSAGE_EXEC_32_BIT,  /* nor will its children, since it is started without the library */
    MESSAGE_WAITING,      /* for an answer, which shows that the earlier messages were read */
    MESSAGE_NAMESPACE,    /* a library is being opened with dlmopen */
    MESSAGE_SANDBOXED,    /* the process sends nothing more */
    MESSAGE_ALLOCATOR,    /* one that is followed, other than the C library's */
    MESSAGE_UNSEEN_ALLOCATOR,
    MESSAGE_UNSEEN_RELEASE,
    MESSAGE_ALLOCATE,
    MESSAGE_FREE,
    MESSAGE_RESIZING, /* realloc is about to take the block */
    MESSAGE_KEPT,     /* and failed, so the block stays */
    MESSAGE_EXITING,
    MESSAGE_HEAP_TABLE, /* the first three are in heap_protocol.h */
    MESSAGE_HEAP_ERROR,
    MESSAGE_HEAP_ENDING,
    MESSAGE_HEAP_UNLISTED, /* some block has no entry in the table */
    MESSAGE_FILE_CALL,
    MESSAGE_FILE_RESULT,
    MESSAGE_ENTER,
    MESSAGE_LEAVE,
    MESSAGE_CLOCK, /* the innermost call is ending without its probe */
    MESSAGE_FORKING,
    MESSAGE_FORKED,
    MESSAGE_STALLED,
    MESSAGE_JAVA_PROBE, /* a probe_message whose `call_site` is an enum java_probe */
    MESSAGE_HAS_JVM,    /* from a process that ends without having called a probe */
};

/* A channel's first message. */
struct thread_message {
    struct message header;
    uint64_t time;
    uint32_t process; /* new after each fork and exec */
    int32_t pid, tid;
    uint32_t forked; /* the process has memory of its parent's */
    char process_name[16], thread_name[16];
};

struct mapping_message {
    struct message header;
    char line[]; /* as in /proc/self/maps */
};

/* Three strings. EXEC: the program, the folder that it is relative to, and the folders to search.
 * ALLOCATOR and NAMESPACE: a path. UNSEEN_RELEASE: the caller's path, the function, and the
 * allocator's path. */
struct texts_message {
    struct message header;
    char texts[];
};

/* Comes before the first message that names the stack by its key. */
struct stack_message {
    struct message header;
    uint64_t key;
    uint32_t depth;
    uint32_t truncated;
    uint64_t frames[];
};

struct allocate_message {
    struct message header;
    uint64_t time;
    uint64_t address, size;
    uint64_t stack; /* 0 while paused */
};

/* FREE, RESIZING, and KEPT, which has no address. */
struct release_message {
    struct message header;
    uint64_t address;
    uint64_t time; /* only with `blocks_only` */
};

/* CLOCK: a time. STALLED: nanoseconds spent on the
 * tracing itself. FORKING and FORKED: the same token in parent and child. */
struct value_message {
    struct message header;
    uint64_t value;
};

/* The thread waits for an answer, so that its memory can be searched. */
struct exiting_message {
    struct message header;
    uint64_t stack_pointer;
    uint64_t registers[SAVED_REGISTERS];
    uint32_t has_forked, missed_frees;
};

struct file_message {
    struct message header;
    uint64_t time, duration;
    uint64_t stack;
    uint64_t request; /* if not 0, the call is asynchronous and a FILE_RESULT ends it */
    int64_t result;   /* a negative errno on failure */
    uint32_t moves_bytes;
    char call[20];
    char path[];
};

struct file_result_message {
    struct message header;
    uint64_t time, request;
    int64_t result;
};

struct probe_message {
    struct message header;
    uint64_t time;
    uint64_t function; /* 0 for the empty calls that measure the probe itself */
    uint64_t frame;    /* the caller's stack pointer before the call, or 0 */
    /* The low halves of the call's return address and of the probe's. */
    uint32_t call_site, probe_site;
};

#endif
