#include "shikari/record/preload/channel.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "base/clock.h"

_Static_assert(sizeof(struct scratch) <= SCRATCH_BYTES, "the scratch must fit");

enum {
    WAKEUP_BYTES = RING_BYTES / 8,
    NAP_NS = 50 * 1000,
    CLAIM_TRIES = 2000,
};

THREAD_LOCAL struct sender sender;
struct arena_header *arena;
struct process_state *process_state;
static pid_t first_pid;

static void sleep_briefly(void)
{
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
}

/* The path names a descriptor of the recorder, whose PID may be someone else's by now. */
static int open_arena(const char *path)
{
    static const char wanted[] = "/memfd:" ARENA_NAME " ";
    char link[sizeof wanted - 1];

    if (!path || readlink(path, link, sizeof link) != sizeof link ||
        memcmp(link, wanted, sizeof link) != 0)
        return -1;
    return (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
}

/* Channels stay inaccessible until claimed, or mlockall would fill them all. */
static struct arena_header *map_arena(int fd)
{
    const size_t size = (size_t)lseek(fd, 0, SEEK_END);
    void *const memory = mmap(NULL, size, PROT_NONE, MAP_SHARED | MAP_NORESERVE, fd, 0);

    syscall(SYS_close, fd);
    if (memory == MAP_FAILED || mprotect(memory, ARENA_HEADER_BYTES, PROT_READ | PROT_WRITE) < 0)
        return NULL;
    madvise(memory, size, MADV_DONTDUMP);
    return memory;
}

static void wipe_process_state(void)
{
    madvise(process_state, sizeof *process_state, MADV_DONTNEED);
}

static void connect_to_recorder(void)
{
    const int fd = open_arena(getenv(ARENA_VARIABLE));

    if (fd < 0)
        return;
    struct arena_header *const mapped = map_arena(fd);
    process_state = mmap(NULL, sizeof *process_state, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (process_state == MAP_FAILED)
        return;
    /* The advice also covers a raw clone, which runs no handlers. */
    if (madvise(process_state, sizeof *process_state, MADV_WIPEONFORK) < 0)
        pthread_atfork(NULL, NULL, wipe_process_state);
    first_pid = getpid();
    arena = mapped;
}

static bool recorder_is_gone(void)
{
    if (holder_has_died(&arena->alive))
        arena->state = ARENA_ENDED;
    return arena->state == ARENA_ENDED;
}

static int32_t try_to_claim(void)
{
    for (uint32_t i = 0; i < arena->channel_count; i++) {
        uint32_t state = arena->channels[i].state;
        if (state != CHANNEL_FREE ||
            !atomic_compare_exchange_strong(&arena->channels[i].state, &state, CHANNEL_CLAIMED))
            continue;
        uint32_t used = arena->channels_used;
        while (used <= i && !atomic_compare_exchange_weak(&arena->channels_used, &used, i + 1))
            continue;
        return (int32_t)i;
    }
    return -1;
}

/* The recorder frees the channels of ended threads, but may be behind. */
static int32_t claim_channel(void)
{
    int32_t index = try_to_claim();

    for (int tries = 0; index < 0 && tries < CLAIM_TRIES && !recorder_is_gone(); tries++) {
        futex_bump(&arena->wakeup);
        sleep_briefly();
        index = try_to_claim();
    }
    return index;
}

static void introduce_thread(void)
{
    struct thread_message *const message = channel_reserve(MESSAGE_THREAD, sizeof *message);
    const char *const program = (const char *)getauxval(AT_EXECFN);
    const char *const slash = program ? strrchr(program, '/') : NULL;

    message->time = hpci_now();
    message->process = sender.process;
    message->pid = getpid();
    message->tid = (int32_t)syscall(SYS_gettid);
    message->forked = message->pid != first_pid;
    prctl(PR_GET_NAME, message->thread_name);
    strncpy(message->process_name, slash ? slash + 1 : message->thread_name,
            sizeof message->process_name - 1);
    channel_send(&message->header);
}

static uint32_t process_number(void)
{
    uint32_t none = 0;

    if (!process_state->number)
        atomic_compare_exchange_strong(&process_state->number, &none, ++arena->last_process);
    return process_state->number;
}

static void open_channel(void)
{
    const int32_t index = claim_channel();

    sender = (struct sender){.busy = true,
                             .saved_errno = sender.saved_errno,
                             .errno_at = &errno,
                             .process = process_number()};
    sender.refused = index < 0 || mprotect(channel_ring(arena, (uint32_t)index), CHANNEL_BYTES,
                                           PROT_READ | PROT_WRITE) < 0;
    if (sender.refused)
        return;
    sender.channel = &arena->channels[index];
    sender.ring = channel_ring(arena, (uint32_t)index);
    sender.wake_at = WAKEUP_BYTES;
    lock_while_alive(&sender.channel->alive);
    sender.channel->state = CHANNEL_OPEN;
    introduce_thread();
}

static bool is_ready(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    /* A call from .preinit_array comes before there is an environment. */
    if (!sender.process && environ)
        pthread_once(&once, connect_to_recorder);
    if (!arena || atomic_load_explicit(&arena->state, memory_order_relaxed) == ARENA_ENDED)
        return false;
    if (!sender.process || sender.process != process_state->number)
        open_channel();
    if (sender.refused)
        arena->lost++;
    return !sender.refused;
}

bool channel_join(void)
{
    sender.errno_at = &errno;
    sender.saved_errno = errno;
    if (is_ready())
        return true;
    channel_leave();
    return false;
}

void channel_abandon(void)
{
    if (sender.channel) {
        sender.head = sender.channel->head;
        sender.offset = (uint32_t)(sender.head % RING_BYTES);
    }
    sender.busy = false;
}

void channel_count_if_lost(void)
{
    if (sender.busy && arena && is_measuring())
        arena->lost++;
}

/* With the recorder gone nobody reads the ring, and it may be overwritten. */
void channel_wait_for_room(size_t size)
{
    const uint64_t until = sender.head + size;

    sender.room_until = sender.channel->tail + RING_BYTES;
    if (until <= sender.room_until)
        return;
    const uint64_t start = hpci_now();
    while (until > sender.room_until && !recorder_is_gone()) {
        if (!arena->streaming)
            futex_bump(&arena->wakeup);
        sleep_briefly();
        sender.room_until = sender.channel->tail + RING_BYTES;
    }
    sender.stalled_ns += hpci_now() - start;
}

void channel_wrap(size_t size)
{
    const uint32_t left = RING_BYTES - sender.offset;

    channel_make_room(left + size);
    if (left)
        *(struct message *)(sender.ring + sender.offset) = (struct message){MESSAGE_WRAP, left, 0};
    sender.head += left;
    sender.offset = 0;
}

/* A recorder that keeps up is left to its timer: woken from here, it may take this thread's CPU. */
void channel_wake_recorder(void)
{
    sender.wake_at = sender.head + WAKEUP_BYTES;
    if (arena->streaming || recorder_is_gone())
        return;
    const uint64_t start = hpci_now();
    futex_bump(&arena->wakeup);
    sender.stalled_ns += hpci_now() - start;
}

void channel_send_value(enum message_type type, uint64_t value)
{
    struct value_message *const message = channel_reserve(type, sizeof *message);

    message->value = value;
    channel_send(&message->header);
}

void channel_send_and_wait(struct message *message)
{
    const struct timespec patience = hpci_timespec(50 * HPCI_MILLISECOND);
    const uint32_t before = sender.channel->answers;

    channel_send(message);
    futex_bump(&arena->wakeup);
    while (sender.channel->answers == before && !recorder_is_gone())
        syscall(SYS_futex, &sender.channel->answers, FUTEX_WAIT, before, &patience, NULL, 0);
}

/* Connects before the program can clear its environment or give up its privileges. */
__attribute__((constructor)) static void connect_early(void)
{
    if (channel_enter())
        channel_leave();
}
