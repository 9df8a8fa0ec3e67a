/* What the heap check tells the recorder. Call these outside a channel bracket; they keep errno. */
#ifndef SHIKARI_RECORD_PRELOAD_HEAP_MESSAGES_H
#define SHIKARI_RECORD_PRELOAD_HEAP_MESSAGES_H

#include "shikari/record/preload/heap_protocol.h"
#include "shikari/record/preload/stack.h"

/* The key of the caller's stack, or 0 if it cannot be sent. */
uint64_t heap_send_stack(const struct caller *caller);

void heap_send_fault(const struct heap_fault *fault, uint64_t stack);

/* Returns when the recorder has checked all blocks, or has gone. `caller` may be NULL. */
void heap_send_ending(enum heap_ending ending, int number, const struct caller *caller);

/* For a message with no contents. */
void heap_send_event(enum message_type type);

#endif
