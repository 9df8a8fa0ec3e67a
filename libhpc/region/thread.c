/* A begin takes its snapshot last and an end takes it first, so what lies between the two is the
 * same for every region, and the tare is exact. */
#include "region/thread.h"

#include "kernel/descriptor.h"
#include "kernel/interruptions.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define INLINE static inline __attribute__((always_inline))
#define RARELY __attribute__((cold, noinline))

/* The deltas of a frame. The last two are set only when it gets a child, since most never do. */
enum {
    AT_BEGIN,  /* the snapshot; while the frame is a parent, less the thread's `overhead` */
    CHILDREN,  /* the sum of the regions that ended directly inside it */
    INCLUSIVE, /* its region's inclusive total at the begin: the end sets that plus its own delta,
                  which overwrites what recursive calls added meanwhile */
    FRAME_DELTAS,
};

enum {
    FIRST_CAPACITY = 16,
    LEAST_DROPPED = 1024, /* frames; fewer would not pay for the pass over all of them */
};

static struct hpci_open_region *frame_at(const struct hpci_region_thread *thread, size_t index)
{
    return (struct hpci_open_region *)(thread->frames + index * thread->frame_size);
}

static uint64_t *delta_of(const struct hpci_region_thread *thread, struct hpci_open_region *frame,
                          size_t which)
{
    return frame->deltas + which * thread->setup->words;
}

static uint32_t add_open(struct hpci_totals *totals, int step)
{
    const uint32_t open = atomic_load_explicit(&totals->open, memory_order_relaxed) + step;
    atomic_store_explicit(&totals->open, open, memory_order_relaxed);
    return open;
}

/* The open regions lose their counts. If the program has closed the counters' descriptors, later
 * regions get new ones. */
RARELY static void snapshot_failed(struct hpci_region_thread *thread, int status)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    thread->uncounted = thread->depth;
    if (status != -EBADF)
        return;
    HPCI_DEFER_INTERRUPTIONS();
    const int program_errno = errno;
    if (hpci_counters_reopen(thread->counters) == 0) {
        thread->reader = hpci_counters_reader(thread->counters);
    } else {
        hpc_counters_close(thread->counters);
        thread->counters = NULL;
        if (!atomic_flag_test_and_set(&said))
            hpci_region_say("the regions of thread %d keep only their times: %s", thread->map.tid,
                            hpc_last_error());
    }
    errno = program_errno;
}

/* Returns whether the snapshot has counts. */
INLINE bool take_snapshot(struct hpci_region_thread *thread,
                          int (*read)(hpc_counters *, uint64_t *), uint64_t *words)
{
    words[HPCI_WORD_CLOCK] = hpci_span_clock_now(&thread->clock);
    if (__builtin_expect(!thread->counters || hpci_forked(&thread->guard), 0)) {
        thread->uncounted = thread->depth;
        return false;
    }
    const int status = read(thread->counters, words);
    if (__builtin_expect(status < 0, 0))
        snapshot_failed(thread, status);
    return status >= 0;
}

/* Who holds a thread's lock, which costs its owner a third of a mutex. */
enum {
    UNLOCKED,
    BY_OWNER,
    BY_REPORT
};

#define OWNER_TIMEOUT_NS HPCI_SECOND

/* Returns the holder that was in the way, or UNLOCKED if it took the lock. */
INLINE unsigned char try_lock(struct hpci_region_thread *thread, unsigned char who)
{
    unsigned char holder = UNLOCKED;
    atomic_compare_exchange_strong_explicit(&thread->lock, &holder, who, memory_order_acquire,
                                            memory_order_acquire);
    return holder;
}

RARELY static void pause_briefly(void)
{
    static const struct timespec pause = {.tv_nsec = 20000};
    const int program_errno = errno;
    syscall(SYS_nanosleep, &pause, NULL); /* the wrapper would be a cancellation point */
    errno = program_errno;
}

/* The owner finds the lock in its own hands if a signal handler has jumped out of an earlier call.
 */
INLINE void lock(struct hpci_region_thread *thread)
{
    while (__builtin_expect(try_lock(thread, BY_OWNER) == BY_REPORT, 0))
        pause_briefly();
}

INLINE void unlock(struct hpci_region_thread *thread)
{
    atomic_store_explicit(&thread->lock, UNLOCKED, memory_order_release);
}

/* An owner that has jumped out of a call, or was cancelled in one, may never unlock. Its totals are
 * then read without the lock, which can at worst show half of one call. */
bool hpci_region_thread_lock(struct hpci_region_thread *thread)
{
    pthread_mutex_lock(&thread->names_lock);
    const uint64_t deadline = hpci_now() + OWNER_TIMEOUT_NS;
    while (try_lock(thread, BY_REPORT) != UNLOCKED) {
        if (hpci_now() > deadline)
            return false;
        pause_briefly();
    }
    return true;
}

void hpci_region_thread_unlock(struct hpci_region_thread *thread, bool locked)
{
    if (locked)
        unlock(thread);
    pthread_mutex_unlock(&thread->names_lock);
}

/* The program did not ask for these descriptors, and must not run out because of them. */
static hpc_counters *open_counters(const hpc_counters *model)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || hpci_fds_kept() < limit.rlim_max / 2)
        return hpci_counters_clone(model);
    hpci_fail(
        EMFILE,
        "counters have half of the descriptors that the program may open; raise the hard limit (ulimit -Hn), or count fewer events");
    return NULL;
}

struct hpci_region_thread *hpci_region_thread_open(const struct hpci_region_setup *setup)
{
    const size_t size = sizeof(struct hpci_region_thread) + 3 * setup->words * sizeof(uint64_t) +
                        setup->columns * sizeof(struct hpc_value);
    struct hpci_region_thread *thread = calloc(1, size);
    if (!thread) {
        hpci_fail_memory();
        return NULL;
    }
    explicit_bzero(thread, size); /* take its page faults now, and not inside a region */
    thread->setup = setup;
    pthread_mutex_init(&thread->names_lock, NULL);
    thread->frame_size =
        sizeof(struct hpci_open_region) + FRAME_DELTAS * setup->words * sizeof(uint64_t);
    thread->now = (uint64_t *)(thread + 1);
    thread->delta = thread->now + setup->words;
    thread->overhead = thread->delta + setup->words;
    thread->values = (struct hpc_value *)(thread->overhead + setup->words);
    thread->map.tid = (int32_t)syscall(SYS_gettid);
    thread->clock = hpci_span_clock_new();
    thread->counters = setup->model ? open_counters(setup->model) : NULL;
    if (thread->counters)
        thread->reader = hpci_counters_reader(thread->counters);
    hpci_fork_guard_set(&thread->guard);
    return thread;
}

void hpci_region_thread_close(struct hpci_region_thread *thread)
{
    hpc_counters_close(thread->counters);
    hpci_totals_free(&thread->map);
    free(thread->frames);
    free(thread);
}

/* Gives up on an open region. What ended inside it now counts as its parent's children. */
static void abandon(struct hpci_region_thread *thread, struct hpci_open_region *frame,
                    struct hpci_open_region *parent)
{
    for (size_t i = 0; parent && frame->has_children && i < thread->setup->words; i++)
        delta_of(thread, parent, CHILDREN)[i] += delta_of(thread, frame, CHILDREN)[i];
    lock(thread);
    add_open(frame->totals, -1);
    frame->totals->abandoned++;
    unlock(thread);
}

static const struct hpci_totals *commonest_open(const struct hpci_region_thread *thread)
{
    const struct hpci_totals *commonest = frame_at(thread, 0)->totals;
    for (size_t i = 1; i < thread->depth; i++)
        if (frame_at(thread, i)->totals->open > commonest->open)
            commonest = frame_at(thread, i)->totals;
    return commonest;
}

/* A full stack comes from a loop that begins a region and never ends it. This gives up the older
 * half of the frames of the region that has the most, which bounds the memory and keeps the other
 * regions right. If no region has many, the loop changes the name as it goes, and the middle half
 * of the stack is given up instead, as the least likely to be ended. */
static void drop_unended(struct hpci_region_thread *thread)
{
    const struct hpci_totals *commonest = commonest_open(thread);
    const uint32_t spared = commonest->open / 2;
    size_t kept = 0;
    for (size_t i = 0; i < thread->depth; i++) {
        struct hpci_open_region *frame = frame_at(thread, i);
        const bool drop = spared < LEAST_DROPPED
                              ? i >= thread->depth / 4 && i < thread->depth / 4 * 3
                              : frame->totals == commonest && commonest->open > spared;
        if (drop)
            abandon(thread, frame, kept ? frame_at(thread, kept - 1) : NULL);
        else
            memmove(frame_at(thread, kept++), frame, thread->frame_size);
    }
    thread->depth = kept;
}

static int make_room(struct hpci_region_thread *thread)
{
    if (thread->depth < thread->capacity)
        return 0;
    HPCI_DEFER_INTERRUPTIONS();
    if (thread->depth == HPCI_REGION_MAX_DEPTH)
        drop_unended(thread);
    if (thread->depth < thread->capacity)
        return 0;
    const size_t capacity = thread->capacity ? 2 * thread->capacity : FIRST_CAPACITY;
    char *frames = realloc(thread->frames, capacity * thread->frame_size);
    if (!frames)
        return hpci_fail_memory();
    thread->frames = frames;
    explicit_bzero(frame_at(thread, thread->depth),
                   (capacity - thread->depth) * thread->frame_size);
    thread->capacity = capacity;
    return 0;
}

static struct hpci_totals *add_name(struct hpci_region_thread *thread, const char *name)
{
    if (!name || strnlen(name, HPCI_REGION_MAX_NAME + 1) > HPCI_REGION_MAX_NAME) {
        hpci_fail(EINVAL, "a region needs a name, of at most %d bytes", HPCI_REGION_MAX_NAME);
        return NULL;
    }
    if (thread->map.all.count >= HPCI_REGION_MAX_NAMES && !hpci_totals_find(&thread->map, name)) {
        hpci_fail(ENOSPC,
                  "this thread has used %d region names; leave changing numbers out of them",
                  HPCI_REGION_MAX_NAMES);
        return NULL;
    }
    HPCI_DEFER_INTERRUPTIONS();
    pthread_mutex_lock(&thread->names_lock);
    struct hpci_totals *totals = hpci_totals_find_or_add(&thread->map, thread->setup, name);
    pthread_mutex_unlock(&thread->names_lock);
    return totals;
}

/* Makes the innermost open region a parent, unless it is one. */
INLINE void make_parent(struct hpci_region_thread *thread)
{
    struct hpci_open_region *frame = thread->depth ? frame_at(thread, thread->depth - 1) : NULL;
    if (!frame || frame->has_children)
        return;
    for (size_t i = 0; i < thread->setup->words; i++) {
        delta_of(thread, frame, AT_BEGIN)[i] -= thread->overhead[i];
        delta_of(thread, frame, CHILDREN)[i] = 0;
        delta_of(thread, frame, INCLUSIVE)[i] = frame->totals->inclusive[i];
    }
    atomic_signal_fence(memory_order_release);
    frame->has_children = true;
    thread->parents++;
}

/* Allocates what a begin needs, and keeps the time and page faults of that out of the regions that
 * are open. */
RARELY static struct hpci_totals *prepare(struct hpci_region_thread *thread, const char *name)
{
    take_snapshot(thread, thread->reader.end, thread->delta);
    struct hpci_totals *totals = add_name(thread, name);
    if (!totals || make_room(thread) < 0)
        return NULL;
    take_snapshot(thread, thread->reader.begin, thread->now);
    make_parent(thread);
    for (size_t i = 0; i < thread->setup->tail; i++)
        thread->overhead[i] += thread->now[i] - thread->delta[i];
    return totals;
}

/* The address only picks a candidate: callers may write one name after another in a buffer. */
static struct hpci_totals *find_totals(struct hpci_region_thread *thread, const char *name)
{
    const uintptr_t address = (uintptr_t)name;
    struct hpci_totals **recent = &thread->recent[(address ^ address >> 6) % HPCI_REGION_RECENT];
    if (!*recent || strcmp((*recent)->name, name) != 0)
        *recent = hpci_totals_find(&thread->map, name);
    return *recent;
}

/* A region that is just beginning loses nothing if its counters have been opened anew. */
RARELY static void begin_again(struct hpci_region_thread *thread, struct hpci_open_region *frame)
{
    if (thread->counters && take_snapshot(thread, thread->reader.begin, frame->deltas))
        thread->uncounted = thread->depth - 1;
}

int hpci_region_thread_begin(struct hpci_region_thread *thread, const char *name)
{
    struct hpci_totals *totals = name ? find_totals(thread, name) : NULL;
    if ((!totals || thread->depth == thread->capacity) && !(totals = prepare(thread, name)))
        return -errno;
    make_parent(thread);
    struct hpci_open_region *frame = frame_at(thread, thread->depth);
    uint64_t *tail = frame->deltas + thread->setup->tail;
    frame->totals = totals;
    frame->has_children = false;
    tail[HPCI_TAIL_BRACKETS] = tail[HPCI_TAIL_NESTED] = thread->brackets;
    tail[HPCI_TAIL_PARENTS] = thread->parents;
    add_open(totals, 1);
    /* If a signal handler jumps out of here, the stack must hold only complete frames. */
    atomic_signal_fence(memory_order_release);
    thread->depth++;
    if (__builtin_expect(!take_snapshot(thread, thread->reader.begin, frame->deltas), 0))
        begin_again(thread, frame);
    return 0;
}

INLINE void add_to_spread(struct hpci_spread *spread, double value)
{
    if (__builtin_expect(isnan(value), 0))
        return;
    if (__builtin_expect(value < spread->minimum, 0))
        spread->minimum = value;
    if (__builtin_expect(value > spread->maximum, 0))
        spread->maximum = value;
    spread->sum += value;
    spread->count++;
}

INLINE void add_to_spreads(struct hpci_region_thread *thread, struct hpci_totals *totals)
{
    const struct hpci_region_setup *setup = thread->setup;
    if (setup->flags & HPC_REGION_TARE)
        hpci_region_subtract_tare(setup, thread->delta);
    add_to_spread(totals->spreads, (double)thread->delta[HPCI_WORD_CLOCK] / HPCI_SECOND);
    if (thread->depth < thread->uncounted) {
        thread->uncounted = thread->depth;
        totals->uncounted = true;
        return;
    }
    hpci_counters_evaluate(thread->counters, thread->delta, thread->now, thread->values);
    for (size_t i = 1; i < setup->columns; i++)
        add_to_spread(&totals->spreads[i], thread->values[i - 1].value);
}

/* Takes back what recursive calls added to the total, which this call's delta holds anyway, and
 * leaves out of that delta the overhead since the first child. */
static void account_for_children(const struct hpci_region_thread *thread,
                                 struct hpci_open_region *frame)
{
    struct hpci_totals *totals = frame->totals;
    const uint64_t *children = delta_of(thread, frame, CHILDREN);
    const uint64_t *before = delta_of(thread, frame, INCLUSIVE);
    for (size_t i = 0; i < thread->setup->words; i++) {
        totals->in_children[i] += children[i] - (totals->inclusive[i] - before[i]);
        totals->inclusive[i] = before[i];
        delta_of(thread, frame, AT_BEGIN)[i] += thread->overhead[i];
    }
}

/* Two words at a time; a delta's length is even. */
typedef uint64_t word_pair __attribute__((vector_size(16), aligned(8), may_alias));

/* Ends the innermost region at the snapshot `now`. */
INLINE void close_frame(struct hpci_region_thread *thread, struct hpci_open_region *frame)
{
    const size_t pairs = thread->setup->words / 2;
    struct hpci_totals *totals = frame->totals;
    uint64_t *tail = thread->now + thread->setup->tail;
    const uint64_t brackets = thread->brackets++;
    tail[HPCI_TAIL_BRACKETS] = brackets + 1;
    tail[HPCI_TAIL_NESTED] = brackets;
    tail[HPCI_TAIL_PARENTS] = thread->parents;
    lock(thread);
    if (frame->has_children)
        account_for_children(thread, frame);
    const word_pair *now = (const word_pair *)thread->now;
    const word_pair *at_begin = (const word_pair *)frame->deltas;
    word_pair *delta = (word_pair *)thread->delta;
    word_pair *inclusive = (word_pair *)totals->inclusive;
    word_pair *latest = (word_pair *)totals->latest;
    for (size_t i = 0; i < pairs; i++) {
        const word_pair reading = now[i];
        const word_pair length = reading - at_begin[i];
        latest[i] = reading;
        delta[i] = length;
        inclusive[i] += length;
    }
    if (--thread->depth) {
        word_pair *siblings =
            (word_pair *)delta_of(thread, frame_at(thread, thread->depth - 1), CHILDREN);
        for (size_t i = 0; i < pairs; i++)
            siblings[i] += delta[i];
    }
    totals->calls++;
    if (add_open(totals, -1) > 0)
        totals->recursive = true;
    add_to_spreads(thread, totals);
    unlock(thread);
}

static bool ends_parents_region(const struct hpci_region_thread *thread, const char *name)
{
    for (const struct hpci_region_thread *old = thread->at_fork; old && name; old = old->at_fork) {
        struct hpci_totals *totals = hpci_totals_find(&old->map, name);
        if (totals && totals->open) {
            add_open(totals, -1);
            return true;
        }
    }
    return false;
}

static int end_unmatched(struct hpci_region_thread *thread, const char *name)
{
    if (ends_parents_region(thread, name))
        return 0;
    struct hpci_totals *totals = add_name(thread, name);
    if (!totals)
        return -errno;
    lock(thread);
    totals->unmatched++;
    unlock(thread);
    return hpci_fail(ENOENT,
                     "region '%s' is not open on this thread; end a region once, on the "
                     "thread that began it",
                     name);
}

/* A region's count of open calls is too high if a signal handler has jumped out of a call. */
static bool has_frame(const struct hpci_region_thread *thread, const struct hpci_totals *totals)
{
    for (size_t i = thread->depth; i > 0; i--)
        if (frame_at(thread, i - 1)->totals == totals)
            return true;
    return false;
}

RARELY static int end_out_of_turn(struct hpci_region_thread *thread, const char *name)
{
    const struct hpci_totals *totals = name ? hpci_totals_find(&thread->map, name) : NULL;
    if (!totals || !totals->open || !has_frame(thread, totals))
        return end_unmatched(thread, name);
    const char *innermost = frame_at(thread, thread->depth - 1)->totals->name;
    for (; frame_at(thread, thread->depth - 1)->totals != totals; thread->depth--)
        abandon(thread, frame_at(thread, thread->depth - 1), frame_at(thread, thread->depth - 2));
    close_frame(thread, frame_at(thread, thread->depth - 1));
    return hpci_fail(EINVAL,
                     "region '%s' ended while '%s' was open inside it, and that one is not "
                     "counted; end the inner region first",
                     name, innermost);
}

int hpci_region_thread_end(struct hpci_region_thread *thread, const char *name)
{
    take_snapshot(thread, thread->reader.end, thread->now);
    struct hpci_open_region *frame =
        thread->depth && name ? frame_at(thread, thread->depth - 1) : NULL;
    if (!frame || strcmp(frame->totals->name, name) != 0)
        return end_out_of_turn(thread, name);
    close_frame(thread, frame);
    return 0;
}
