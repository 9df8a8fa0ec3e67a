#include "shikari/record/ring_drainer.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/thread.h"
#include "cli/exit.h"
#include "shikari/record/own_session.h"
#include "shikari/record/priority.h"
#include "shikari/record/samplers.h"

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>

enum {
    /* Beyond this the records stay with the kernel, which counts what it then drops. */
    LARGEST_BACKLOG = 128 * 1024 * 1024,
    REST_WHEN_FULL_MS = 2,
    CROWD_PER_CPU = 64, /* threads */
    RELIEF_THREADS = 128,
    TURN_NS = 4000000,
    RELIEF_DELAY_NS = 4 * TURN_NS,
    SHORTEST_SLICE_NS = 100000,
    /* In a crowd, a thread whose slice ends waits a thousand times as long as it ran. So it must
     * have let go of the lock well before. */
    CROWD_SLICE_NS = 500000,
    LONGEST_HOLD_NS = 120000,
};

/* One sampler's records, on their way into the order of time. */
struct queue {
    hpc_sampler *sampler;
    const struct hpc_record *first; /* taken from the sampler, and not yet in a batch */
    uint64_t round_began;           /* since when it has given records without a break; or 0 */
    uint64_t empty_until;           /* it has no more records from before this time */
};

struct ring_drainer {
    pthread_mutex_t lock; /* for the queues, `filling` and the count of threads */
    bool lock_lends_priority;
    struct queue queues[SAMPLERS_MAX];
    size_t queue_count;
    uint64_t collected_at;
    struct batch filling, emptying;
    int ready, quit;
    pthread_t thread;
    bool has_thread;
    bool started, is_running;
    bool caller_has_short_slice;
    int64_t target_threads, crowd;
    _Atomic bool crowded;
    _Atomic unsigned relief_threads;
    _Atomic uint64_t relief_from; /* the time before which the relief threads skip their turns */
};

/* The threads that ran before the start are announced by their names. */
static void count_threads(struct ring_drainer *drainer, const struct hpc_record *record)
{
    if (record->kind == HPC_RECORD_EXIT)
        drainer->target_threads--;
    else if (record->kind == HPC_RECORD_FORK ||
             (record->kind == HPC_RECORD_NAME && !drainer->started))
        drainer->target_threads++;
    if (drainer->target_threads > drainer->crowd)
        drainer->crowded = true;
}

/* The queue's first record from before `now`, if it has one. A sampler that runs out has caught up
 * only with the moment at which that round of its records began. */
static const struct hpc_record *first_of(struct queue *queue, uint64_t now)
{
    while (!queue->first && queue->empty_until < now) {
        queue->round_began = queue->round_began ? queue->round_began : now;
        if (hpc_sampler_next(queue->sampler, &queue->first, 0) > 0)
            break;
        *queue = (struct queue){.sampler = queue->sampler, .empty_until = queue->round_began};
    }
    return queue->first;
}

/* Only the first sampler tells of mappings and exits, so the others' samples must not overtake its
 * records or lag behind them. A record from after `now` waits, since another queue may be about to
 * get an earlier one. */
static struct queue *earliest_queue(struct ring_drainer *drainer, uint64_t now)
{
    struct queue *earliest = NULL;

    for (struct queue *queue = drainer->queues; queue < drainer->queues + drainer->queue_count;
         queue++)
        if (first_of(queue, now) && (!earliest || queue->first->time < earliest->first->time))
            earliest = queue;
    return earliest && (drainer->queue_count == 1 || earliest->first->time <= now) ? earliest
                                                                                   : NULL;
}

/* With the lock held. Returns whether it caught up before the batch was full, and before the
 * deadline if that is not 0. */
static bool collect(struct ring_drainer *drainer, size_t limit, uint64_t deadline)
{
    /* Later than last time, even on a coarse clock. */
    const uint64_t now = drainer->collected_at = MAX(hpci_now(), drainer->collected_at + 1);

    drainer->filling.grows_gradually = drainer->relief_threads > 0;
    while (drainer->filling.size < limit && (!deadline || hpci_now() < deadline)) {
        struct queue *queue = earliest_queue(drainer, now);
        if (!queue)
            return true;
        count_threads(drainer, queue->first);
        batch_add(&drainer->filling, (size_t)(queue - drainer->queues), queue->first);
        queue->first = NULL;
    }
    return false;
}

/* For one of `count` takers of turns. Returns false when the drainer is being closed. */
static bool wait_for_turn(const struct ring_drainer *drainer, unsigned index, unsigned count)
{
    const uint64_t round = (uint64_t)count * TURN_NS;
    const struct timespec wait =
        hpci_timespec(round - (hpci_now() + (uint64_t)index * TURN_NS) % round);

    return ppoll(&(struct pollfd){drainer->quit, POLLIN, 0}, 1, &wait, NULL) <= 0;
}

static void take_turn(struct ring_drainer *drainer)
{
    while (pthread_mutex_trylock(&drainer->lock) == 0) {
        const bool is_done = collect(drainer, LARGEST_BACKLOG, hpci_now() + LONGEST_HOLD_NS) ||
                             drainer->filling.size >= LARGEST_BACKLOG;
        pthread_mutex_unlock(&drainer->lock);
        if (is_done)
            return;
        sched_yield(); /* for a new slice */
    }
}

static void take_every_turn(void *argument)
{
    struct ring_drainer *drainer = argument;

    while (wait_for_turn(drainer, 0, 1)) {
        take_turn(drainer);
        drainer->relief_from = hpci_now() + RELIEF_DELAY_NS;
    }
}

/* Among a thousand runnable threads, one of ordinary priority gets a thousandth of a CPU, which is
 * too little to keep up. So many take turns, and each stays within its share. Each starts the next,
 * for the same reason. The first drains from a session of its own, and while that gets it enough of
 * a CPU, the others leave the lock alone. */
static void *relieve(void *argument)
{
    struct ring_drainer *drainer = argument;
    const unsigned index = drainer->relief_threads++;
    pthread_t next;

    priority_shorten_slice(CROWD_SLICE_NS);
    const bool has_next =
        index + 1 < RELIEF_THREADS && hpci_thread_start(&next, relieve, drainer) == 0;
    if (index == 0 && !drainer->lock_lends_priority)
        own_session_run(take_every_turn, drainer);
    while (wait_for_turn(drainer, index, RELIEF_THREADS))
        if (hpci_now() >= drainer->relief_from)
            take_turn(drainer);
    if (has_next)
        pthread_join(next, NULL);
    return NULL;
}

static void *drain_rings(void *argument)
{
    struct ring_drainer *drainer = argument;
    struct pollfd watched[1 + SAMPLERS_MAX] = {{drainer->quit, POLLIN, 0}};

    for (size_t i = 0; i < drainer->queue_count; i++)
        watched[1 + i] = (struct pollfd){hpc_sampler_fd(drainer->queues[i].sampler), POLLIN, 0};
    priority_shorten_slice(SHORTEST_SLICE_NS);
    for (bool has_room = true, urgent = false; !watched[0].revents;) {
        poll(watched, has_room ? 1 + drainer->queue_count : 1, has_room ? -1 : REST_WHEN_FULL_MS);
        pthread_mutex_lock(&drainer->lock);
        has_room = collect(drainer, LARGEST_BACKLOG, 0);
        pthread_mutex_unlock(&drainer->lock);
        eventfd_write(drainer->ready, 1);
        if (drainer->crowded && !urgent && !(urgent = priority_make_urgent()))
            return relieve(drainer);
    }
    return NULL;
}

static int start_thread(struct ring_drainer *drainer)
{
    int error = hpci_thread_start(&drainer->thread, drain_rings, drainer);
    drainer->has_thread = error == 0;
    return error ? hpci_fail(error, "cannot start a thread to read samples: %s", strerror(error))
                 : 0;
}

/* A real-time drainer lends its priority to a thread that holds the lock and waits for a CPU. Among
 * equals such a lock does harm, since the kernel hands it to a waiter that may not run for long. */
static void init_lock(pthread_mutex_t *lock, bool lends_priority)
{
    pthread_mutexattr_t attributes;

    pthread_mutexattr_init(&attributes);
    if (lends_priority)
        pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    if (pthread_mutex_init(lock, &attributes) != 0)
        pthread_mutex_init(lock, NULL);
    pthread_mutexattr_destroy(&attributes);
}

static int64_t usable_cpus(void)
{
    cpu_set_t cpus;

    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : CPU_SETSIZE;
}

struct ring_drainer *ring_drainer_open(hpc_sampler *const *samplers, size_t count)
{
    struct ring_drainer *drainer = must(calloc(1, sizeof *drainer));

    drainer->lock_lends_priority = priority_is_raised();
    init_lock(&drainer->lock, drainer->lock_lends_priority);
    drainer->crowd = CROWD_PER_CPU * usable_cpus();
    for (; drainer->queue_count < count; drainer->queue_count++)
        drainer->queues[drainer->queue_count].sampler = samplers[drainer->queue_count];
    drainer->ready = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    drainer->quit = eventfd(0, EFD_CLOEXEC);
    int status = drainer->ready < 0 || drainer->quit < 0
                     ? hpci_fail_errno("cannot wait for samples")
                     : start_thread(drainer);
    if (status >= 0)
        return drainer;
    ring_drainer_close(drainer);
    errno = -status;
    return NULL;
}

void ring_drainer_close(struct ring_drainer *drainer)
{
    if (!drainer)
        return;
    if (drainer->has_thread) {
        eventfd_write(drainer->quit, 1);
        pthread_join(drainer->thread, NULL);
    }
    hpci_close(&drainer->ready);
    hpci_close(&drainer->quit);
    for (size_t i = 0; i < drainer->queue_count; i++)
        hpc_sampler_close(drainer->queues[i].sampler);
    batch_free(&drainer->filling);
    batch_free(&drainer->emptying);
    pthread_mutex_destroy(&drainer->lock);
    free(drainer);
}

int ring_drainer_fd(const struct ring_drainer *drainer)
{
    return drainer->ready;
}

static int set_started(struct ring_drainer *drainer, bool started)
{
    pthread_mutex_lock(&drainer->lock);
    drainer->started |= started;
    drainer->is_running = started;
    int status = 0;
    for (size_t i = 0; i < drainer->queue_count && status >= 0; i++)
        status = started ? hpc_sampler_start(drainer->queues[i].sampler)
                         : hpc_sampler_stop(drainer->queues[drainer->queue_count - 1 - i].sampler);
    pthread_mutex_unlock(&drainer->lock);
    return status;
}

int ring_drainer_start(struct ring_drainer *drainer)
{
    return set_started(drainer, true);
}

int ring_drainer_stop(struct ring_drainer *drainer)
{
    return set_started(drainer, false);
}

int ring_drainer_switch(struct ring_drainer *drainer, size_t sampler, bool started)
{
    pthread_mutex_lock(&drainer->lock);
    int status = (started ? hpc_sampler_start : hpc_sampler_stop)(drainer->queues[sampler].sampler);
    pthread_mutex_unlock(&drainer->lock);
    return status;
}

bool ring_drainer_is_crowded(const struct ring_drainer *drainer)
{
    return drainer->crowded;
}

struct hpc_sampler_info ring_drainer_status(struct ring_drainer *drainer, size_t sampler)
{
    pthread_mutex_lock(&drainer->lock);
    struct hpc_sampler_info info = *hpc_sampler_status(drainer->queues[sampler].sampler);
    pthread_mutex_unlock(&drainer->lock);
    return info;
}

bool ring_drainer_can_wait(struct ring_drainer *drainer)
{
    pthread_mutex_lock(&drainer->lock);
    const bool can_wait = drainer->is_running && drainer->filling.size < LARGEST_BACKLOG / 2;
    pthread_mutex_unlock(&drainer->lock);
    return can_wait;
}

int ring_drainer_drain(struct ring_drainer *drainer, batch_take_fn *take, void *context)
{
    eventfd_t ignored;

    /* With a long slice, this thread could be preempted for seconds while it holds the lock. */
    if (drainer->crowded && !drainer->caller_has_short_slice) {
        priority_shorten_slice(CROWD_SLICE_NS);
        drainer->caller_has_short_slice = true;
    }
    eventfd_read(drainer->ready, &ignored);
    const int status = drainer->emptying.first ? batch_empty(&drainer->emptying, take, context) : 0;
    if (status != 0)
        return status;
    pthread_mutex_lock(&drainer->lock);
    collect(drainer, SIZE_MAX, 0);
    struct batch full = drainer->filling;
    drainer->filling = drainer->emptying;
    pthread_mutex_unlock(&drainer->lock);
    drainer->emptying = full;
    return batch_empty(&drainer->emptying, take, context);
}
