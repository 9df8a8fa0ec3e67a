/* The calling thread's way to the recorder. Nothing here allocates, is a cancellation point or
 * keeps a descriptor open. */
#ifndef SHIKARI_PRELOAD_CHANNEL_H
#define SHIKARI_PRELOAD_CHANNEL_H

#include <stddef.h>

#include "shikari/preload/interpose.h"
#include "shikari/preload/protocol.h"

enum {
    SENT_STACK_SLOTS = 1 << 18,
    SENT_PAGE_SLOTS = 1 << 18,
};

/* Reads as zeros in the child of a fork. */
struct process_state {
    _Atomic uint32_t number;
    _Atomic uint64_t sent_pages[SENT_PAGE_SLOTS];
    _Atomic uint64_t sent_stacks[SENT_STACK_SLOTS];
};

struct sender {
    volatile bool busy; /* inside the library: what it calls is not the program's doing */
    bool refused;       /* no channel was free */
    int saved_errno;
    uint32_t process;
    struct channel *channel;
    uint8_t *ring;
    uint64_t head, room_until, ring_at;
    uint32_t offset;
    uint64_t stalled_ns; /* spent on slow work of ours, such as waiting for room */
};

struct scratch {
    uint64_t frames[MAX_FRAMES];
    char text[MAX_TEXT];
};

extern THREAD_LOCAL struct sender sender;
extern struct arena_header *arena;
extern struct process_state *process_state;

/* Brackets all work for one event, and keeps errno. If it returns false there is nobody to send
 * to, or the thread is already inside a bracket: do nothing, and do not call channel_leave. */
bool channel_enter(void);
void channel_leave(void);

/* Ends a bracket that a signal handler jumps out of, wherever in it the signal came. */
void channel_abandon(void);

/* Counts an event that came in a signal handler while its thread was inside a bracket. */
void channel_count_if_lost(void);

static inline bool is_measuring(void)
{
    return atomic_load_explicit(&arena->state, memory_order_relaxed) == ARENA_MEASURING;
}

/* Waits until this many bytes are free. */
void channel_make_room(size_t size);

/* Room for a message, waiting for it if need be. Fill in all but the header, then send it. */
void *channel_reserve(enum message_type type, size_t size);

/* Takes a turn in the order of all threads' messages. */
void channel_send(struct message *message);

/* Cheaper, for a message that no other thread's depends on. */
void channel_send_local(struct message *message);

void channel_send_value(enum message_type type, uint64_t value);

/* Sends the message and waits until the recorder has answered it, or has gone. */
void channel_ask(struct message *message);

/* Working memory of this thread, because its stack may be small. */
static inline struct scratch *channel_scratch(void)
{
    return (struct scratch *)(sender.ring + RING_BYTES);
}

#endif
