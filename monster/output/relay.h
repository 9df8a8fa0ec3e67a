/* Writes to a terminal from a thread of its own, so that a slow or stopped one holds up nobody. */
#ifndef MONSTER_OUTPUT_RELAY_H
#define MONSTER_OUTPUT_RELAY_H

#include <stdbool.h>
#include <stddef.h>

struct relay;

struct relay *relay_start(int fd);

/* Queues the bytes, and never waits for the terminal. */
void relay_send(struct relay *relay, const char *bytes, size_t size);

/* The bytes that the terminal has yet to take. */
size_t relay_backlog(struct relay *relay);

/* Waits until all has been written, and frees the relay. */
void relay_stop(struct relay *relay);

#endif
