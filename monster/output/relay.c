#include "monster/output/relay.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/thread.h"
#include "cli/exit.h"
#include "cli/status.h"

struct relay {
    int fd;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct hpci_buffer waiting;
    size_t writing; /* bytes that the thread has taken but not yet written */
    bool stopping;
};

/* Exchanges `batch` for the waiting bytes. Returns false once there will be no more. */
static bool take_batch(struct relay *relay, struct hpci_buffer *batch)
{
    const struct hpci_buffer spare = *batch;

    pthread_mutex_lock(&relay->lock);
    relay->writing = 0;
    while (relay->waiting.size == 0 && !relay->stopping)
        pthread_cond_wait(&relay->changed, &relay->lock);
    *batch = relay->waiting;
    relay->waiting = spare;
    relay->writing = batch->size;
    pthread_mutex_unlock(&relay->lock);
    return batch->size > 0;
}

static void *write_batches(void *context)
{
    struct relay *relay = context;
    struct hpci_buffer batch = {0};

    while (take_batch(relay, &batch)) {
        cli_status_hide();
        /* A terminal that fails has gone, and with it anyone to tell. */
        (void)hpci_write_all(relay->fd, "the terminal", batch.data, batch.size);
        cli_status_show();
        hpci_buffer_truncate(&batch, 0);
    }
    hpci_buffer_free(&batch);
    return NULL;
}

struct relay *relay_start(int fd)
{
    struct relay *relay = must(malloc(sizeof *relay));

    *relay = (struct relay){.fd = fd};
    pthread_mutex_init(&relay->lock, NULL);
    pthread_cond_init(&relay->changed, NULL);

    const int error = hpci_thread_start(&relay->thread, write_batches, relay);

    if (error)
        die("cannot start a thread: %s; check `ulimit -u`", strerror(error));
    return relay;
}

void relay_send(struct relay *relay, const char *bytes, size_t size)
{
    pthread_mutex_lock(&relay->lock);
    hpci_buffer_add(&relay->waiting, bytes, size);
    pthread_cond_signal(&relay->changed);
    pthread_mutex_unlock(&relay->lock);
}

size_t relay_backlog(struct relay *relay)
{
    pthread_mutex_lock(&relay->lock);

    const size_t backlog = relay->waiting.size + relay->writing;

    pthread_mutex_unlock(&relay->lock);
    return backlog;
}

void relay_stop(struct relay *relay)
{
    pthread_mutex_lock(&relay->lock);
    relay->stopping = true;
    pthread_cond_signal(&relay->changed);
    pthread_mutex_unlock(&relay->lock);
    pthread_join(relay->thread, NULL);
    pthread_cond_destroy(&relay->changed);
    pthread_mutex_destroy(&relay->lock);
    hpci_buffer_free(&relay->waiting);
    free(relay);
}
