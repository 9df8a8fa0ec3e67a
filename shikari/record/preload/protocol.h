/* The memory that shikari shares with the library that it preloads into a program.
 *
 * Each thread writes messages into a channel of its own, so a thread that dies half-way through
 * one holds up nobody, and all that it wrote before survives it. Both sides come from one build:
 * this is no interface to keep. */
#ifndef SHIKARI_RECORD_PRELOAD_PROTOCOL_H
#define SHIKARI_RECORD_PRELOAD_PROTOCOL_H

#include <linux/futex.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ARENA_VARIABLE "_SHIKARI_ARENA"
#define ARENA_NAME "shikari-arena-1"

enum {
    MAX_CHANNELS = 16384,
    MAX_FRAMES = 1024,
    MAX_TEXT = 4096 + 128, /* a path, or a line of /proc/self/maps */
    CHANNEL_BYTES = 1024 * 1024,
    SCRATCH_BYTES = 80 * 1024,
    RING_BYTES = CHANNEL_BYTES - SCRATCH_BYTES,
    ARENA_HEADER_BYTES = 4 * 1024 * 1024,
    SAVED_REGISTERS = 12,
    CALIBRATION_CALLS = 1024,
};

enum arena_state {
    ARENA_PAUSED,
    ARENA_MEASURING,
    ARENA_ENDED,
};

enum channel_state {
    CHANNEL_FREE,
    CHANNEL_CLAIMED,
    CHANNEL_OPEN,
};

struct channel {
    _Atomic uint32_t state;
    _Atomic uint32_t answers; /* a futex: counts the scans that the recorder has finished */
    pthread_mutex_t alive;
    alignas(64) _Atomic uint64_t head;
    alignas(64) _Atomic uint64_t tail;
};

struct arena_header {
    _Atomic uint32_t state;
    uint32_t channel_count;
    uint32_t steady_ticks; /* the kernel trusts the time-stamp counter */
    pthread_mutex_t alive;
    alignas(64) _Atomic uint32_t wakeup; /* a futex on which the recorder waits */
    _Atomic uint32_t streaming;          /* the recorder will soon look again, unasked */
    _Atomic uint32_t channels_used;      /* none at or past this index was ever claimed */
    _Atomic uint32_t first_free;         /* a hint */
    _Atomic uint32_t full;               /* a thread has waited for a channel in vain */
    _Atomic uint32_t last_process;
    _Atomic uint64_t lost;
    alignas(64) _Atomic uint64_t order;
    struct channel channels[MAX_CHANNELS];
};

_Static_assert(sizeof(struct arena_header) <= ARENA_HEADER_BYTES, "the header must fit");

enum message_type {
    MESSAGE_WRAP, /* the rest of the ring is unused */
    MESSAGE_THREAD,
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
    MESSAGE_FILE_CALL,
    MESSAGE_FILE_RESULT,
    MESSAGE_ENTER,
    MESSAGE_LEAVE,
    MESSAGE_CLOCK, /* the innermost call is ending without its probe */
    MESSAGE_FORKING,
    MESSAGE_FORKED,
    MESSAGE_STALLED,
};

/* A message that depends on another has the higher `order`, whichever threads wrote them. */
struct message {
    uint32_t type;
    uint32_t size; /* with this header; a multiple of its size */
    uint64_t order;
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

/* FREE and RESIZING: an address. KEPT: nothing. CLOCK: a time. STALLED: nanoseconds spent on the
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

static inline size_t channel_offset(uint32_t index)
{
    return ARENA_HEADER_BYTES + (size_t)index * CHANNEL_BYTES;
}

/* For a mapping of the whole arena. */
static inline uint8_t *channel_ring(struct arena_header *arena, uint32_t index)
{
    return (uint8_t *)arena + channel_offset(index);
}

/* The kernel marks a robust mutex when its owner exits, execs or is killed. */
static inline void lock_while_alive(pthread_mutex_t *mutex)
{
    pthread_mutexattr_t attributes;

    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(mutex, &attributes);
    pthread_mutex_lock(mutex);
}

/* Only reads the mutex: locking it would follow pointers that the other side can write. */
static inline bool holder_has_died(const pthread_mutex_t *mutex)
{
    return __atomic_load_n(&mutex->__data.__lock, __ATOMIC_ACQUIRE) & FUTEX_OWNER_DIED;
}

static inline void futex_bump(_Atomic uint32_t *word)
{
    atomic_fetch_add(word, 1);
    syscall(SYS_futex, word, FUTEX_WAKE, 1, NULL, NULL, 0);
}

#endif
