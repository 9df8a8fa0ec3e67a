#include "shikari/record/ring_drainer.h"

#include "base/file.h"
#include "base/thread.h"
#include "cli/exit.h"
#include "shikari/record/batch.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

enum {
    /* Beyond this the records stay with the kernel, which counts what it then drops. */
    LARGEST_BACKLOG = 128 * 1024 * 1024,
    REST_WHEN_FULL_MS = 2,
};

struct ring_drainer {
    pthread_mutex_t lock; /* for the sampler and `filling` */
    hpc_sampler *sampler;
    struct batch filling, emptying;
    int sampler_fd, piled_up, quit;
    pthread_t thread;
    bool has_thread;
};

/* With the lock held. Returns whether it caught up before the batch was full. */
static bool collect(struct ring_drainer *pump, size_t limit)
{
    const struct hpc_record *record = NULL;

    while (pump->filling.size < limit) {
        if (hpc_sampler_next(pump->sampler, &record, 0) <= 0)
            return true;
        batch_add(&pump->filling, record);
    }
    return false;
}

static void *work(void *argument)
{
    struct ring_drainer *pump = argument;
    struct pollfd watched[] = {{pump->quit, POLLIN, 0}, {pump->sampler_fd, POLLIN, 0}};

    for (bool has_room = true; !watched[0].revents;) {
        poll(watched, has_room ? 2 : 1, has_room ? -1 : REST_WHEN_FULL_MS);
        pthread_mutex_lock(&pump->lock);
        has_room = collect(pump, LARGEST_BACKLOG);
        pthread_mutex_unlock(&pump->lock);
        eventfd_write(pump->piled_up, 1);
    }
    return NULL;
}

static int start_thread(struct ring_drainer *pump)
{
    int error = hpci_thread_start(&pump->thread, work, pump);
    pump->has_thread = error == 0;
    return error ? hpci_fail(error, "cannot start a thread to read samples: %s", strerror(error))
                 : 0;
}

struct ring_drainer *ring_drainer_open(hpc_sampler *sampler)
{
    struct ring_drainer *pump = must(calloc(1, sizeof *pump));

    pthread_mutex_init(&pump->lock, NULL);
    pump->sampler = sampler;
    pump->sampler_fd = hpc_sampler_fd(sampler);
    pump->piled_up = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    pump->quit = eventfd(0, EFD_CLOEXEC);
    int status = pump->piled_up < 0 || pump->quit < 0 ? hpci_fail_errno("cannot wait for samples")
                                                      : start_thread(pump);
    if (status >= 0)
        return pump;
    ring_drainer_close(pump);
    errno = -status;
    return NULL;
}

void ring_drainer_close(struct ring_drainer *pump)
{
    if (!pump)
        return;
    if (pump->has_thread) {
        eventfd_write(pump->quit, 1);
        pthread_join(pump->thread, NULL);
    }
    hpci_close(&pump->piled_up);
    hpci_close(&pump->quit);
    hpc_sampler_close(pump->sampler);
    batch_free(&pump->filling);
    batch_free(&pump->emptying);
    pthread_mutex_destroy(&pump->lock);
    free(pump);
}

int ring_drainer_fd(const struct ring_drainer *pump)
{
    return pump->piled_up;
}

static int with_lock(struct ring_drainer *pump, int (*call)(hpc_sampler *sampler))
{
    pthread_mutex_lock(&pump->lock);
    int status = call(pump->sampler);
    pthread_mutex_unlock(&pump->lock);
    return status;
}

int ring_drainer_start(struct ring_drainer *pump)
{
    return with_lock(pump, hpc_sampler_start);
}

int ring_drainer_stop(struct ring_drainer *pump)
{
    return with_lock(pump, hpc_sampler_stop);
}

struct hpc_sampler_info ring_drainer_status(struct ring_drainer *pump)
{
    pthread_mutex_lock(&pump->lock);
    struct hpc_sampler_info info = *hpc_sampler_status(pump->sampler);
    pthread_mutex_unlock(&pump->lock);
    return info;
}

int ring_drainer_drain(struct ring_drainer *pump,
                       int (*take)(void *context, const struct hpc_record *record), void *context)
{
    eventfd_t ignored;

    eventfd_read(pump->piled_up, &ignored);
    pthread_mutex_lock(&pump->lock);
    collect(pump, SIZE_MAX);
    struct batch full = pump->filling;
    pump->filling = pump->emptying;
    pthread_mutex_unlock(&pump->lock);
    pump->emptying = full;
    return batch_empty(&pump->emptying, take, context);
}
