/* Writes to a terminal from a thread of its own, so that a slow or stopped one holds up nobody. */
#ifndef MONSTER_OUTPUT_ASYNC_WRITER_H
#define MONSTER_OUTPUT_ASYNC_WRITER_H

#include <stdbool.h>
#include <stddef.h>

struct async_writer;

struct async_writer *async_writer_start(int fd);

/* Queues the bytes, and never waits for the terminal. */
void async_writer_send(struct async_writer *writer, const char *bytes, size_t size);

/* The bytes that the terminal has yet to take. */
size_t async_writer_backlog(struct async_writer *writer);

/* Waits until all has been written, and frees the writer. */
void async_writer_stop(struct async_writer *writer);

#endif
