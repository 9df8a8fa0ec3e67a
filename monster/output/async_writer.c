#include "monster/output/async_writer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/thread.h"
#include "cli/exit.h"
#include "cli/status.h"

struct async_writer {
    int fd;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct hpci_buffer waiting;
    size_t writing; /* bytes that the thread has taken but not yet written */
    bool stopping;
};

/* Exchanges `batch` for the waiting bytes. Returns false once there will be no more. */
static bool take_batch(struct async_writer *writer, struct hpci_buffer *batch)
{
    const struct hpci_buffer spare = *batch;

    pthread_mutex_lock(&writer->lock);
    writer->writing = 0;
    while (writer->waiting.size == 0 && !writer->stopping)
        pthread_cond_wait(&writer->changed, &writer->lock);
    *batch = writer->waiting;
    writer->waiting = spare;
    writer->writing = batch->size;
    pthread_mutex_unlock(&writer->lock);
    return batch->size > 0;
}

static void *write_batches(void *context)
{
    struct async_writer *writer = context;
    struct hpci_buffer batch = {0};

    while (take_batch(writer, &batch)) {
        cli_status_hide();
        /* A terminal that fails has gone, and with it anyone to tell. */
        (void)hpci_write_all(writer->fd, "the terminal", batch.data, batch.size);
        cli_status_show();
        hpci_buffer_truncate(&batch, 0);
    }
    hpci_buffer_free(&batch);
    return NULL;
}

struct async_writer *async_writer_start(int fd)
{
    struct async_writer *writer = must(malloc(sizeof *writer));

    *writer = (struct async_writer){.fd = fd};
    pthread_mutex_init(&writer->lock, NULL);
    pthread_cond_init(&writer->changed, NULL);

    const int error = hpci_thread_start(&writer->thread, write_batches, writer);

    if (error)
        die("cannot start a thread: %s; check `ulimit -u`", strerror(error));
    return writer;
}

void async_writer_send(struct async_writer *writer, const char *bytes, size_t size)
{
    pthread_mutex_lock(&writer->lock);
    hpci_buffer_add(&writer->waiting, bytes, size);
    pthread_cond_signal(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
}

size_t async_writer_backlog(struct async_writer *writer)
{
    pthread_mutex_lock(&writer->lock);

    const size_t backlog = writer->waiting.size + writer->writing;

    pthread_mutex_unlock(&writer->lock);
    return backlog;
}

void async_writer_stop(struct async_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    writer->stopping = true;
    pthread_cond_signal(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
    pthread_join(writer->thread, NULL);
    pthread_cond_destroy(&writer->changed);
    pthread_mutex_destroy(&writer->lock);
    hpci_buffer_free(&writer->waiting);
    free(writer);
}
