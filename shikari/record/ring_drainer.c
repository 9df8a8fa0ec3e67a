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
    int sampler_fd, ready, quit;
    pthread_t thread;
    bool has_thread;
};

/* With the lock held. Returns whether it caught up before the batch was full. */
static bool collect(struct ring_drainer *drainer, size_t limit)
{
    const struct hpc_record *record = NULL;

    while (drainer->filling.size < limit) {
        if (hpc_sampler_next(drainer->sampler, &record, 0) <= 0)
            return true;
        batch_add(&drainer->filling, record);
    }
    return false;
}

static void *drain_rings(void *argument)
{
    struct ring_drainer *drainer = argument;
    struct pollfd watched[] = {{drainer->quit, POLLIN, 0}, {drainer->sampler_fd, POLLIN, 0}};

    for (bool has_room = true; !watched[0].revents;) {
        poll(watched, has_room ? 2 : 1, has_room ? -1 : REST_WHEN_FULL_MS);
        pthread_mutex_lock(&drainer->lock);
        has_room = collect(drainer, LARGEST_BACKLOG);
        pthread_mutex_unlock(&drainer->lock);
        eventfd_write(drainer->ready, 1);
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

struct ring_drainer *ring_drainer_open(hpc_sampler *sampler)
{
    struct ring_drainer *drainer = must(calloc(1, sizeof *drainer));

    pthread_mutex_init(&drainer->lock, NULL);
    drainer->sampler = sampler;
    drainer->sampler_fd = hpc_sampler_fd(sampler);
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
    hpc_sampler_close(drainer->sampler);
    batch_free(&drainer->filling);
    batch_free(&drainer->emptying);
    pthread_mutex_destroy(&drainer->lock);
    free(drainer);
}

int ring_drainer_fd(const struct ring_drainer *drainer)
{
    return drainer->ready;
}

static int with_lock(struct ring_drainer *drainer, int (*call)(hpc_sampler *sampler))
{
    pthread_mutex_lock(&drainer->lock);
    int status = call(drainer->sampler);
    pthread_mutex_unlock(&drainer->lock);
    return status;
}

int ring_drainer_start(struct ring_drainer *drainer)
{
    return with_lock(drainer, hpc_sampler_start);
}

int ring_drainer_stop(struct ring_drainer *drainer)
{
    return with_lock(drainer, hpc_sampler_stop);
}

struct hpc_sampler_info ring_drainer_status(struct ring_drainer *drainer)
{
    pthread_mutex_lock(&drainer->lock);
    struct hpc_sampler_info info = *hpc_sampler_status(drainer->sampler);
    pthread_mutex_unlock(&drainer->lock);
    return info;
}

int ring_drainer_drain(struct ring_drainer *drainer,
                       int (*take)(void *context, const struct hpc_record *record), void *context)
{
    eventfd_t ignored;

    eventfd_read(drainer->ready, &ignored);
    pthread_mutex_lock(&drainer->lock);
    collect(drainer, SIZE_MAX);
    struct batch full = drainer->filling;
    drainer->filling = drainer->emptying;
    pthread_mutex_unlock(&drainer->lock);
    drainer->emptying = full;
    return batch_empty(&drainer->emptying, take, context);
}
