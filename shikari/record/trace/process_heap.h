/* A traced process's heap: what is known of its allocator, and the search for leaks at its end,
 * which that knowledge allows or forbids. */
#ifndef SHIKARI_RECORD_TRACE_PROCESS_HEAP_H
#define SHIKARI_RECORD_TRACE_PROCESS_HEAP_H

#include "shikari/record/trace/leaks.h"
#include "shikari/record/trace/tracer.h"

/* A leaked block that gets a sample of its own, and is not in its site's `leaked`. */
struct single_leak {
    struct leak leak;
    char *contents; /* or NULL */
};

/* The `data` of a traced_process. */
struct process_heap {
    struct heap heap;
    uint32_t number; /* no two have the same */
    bool searched;
    bool missed_threads; /* some could not be stopped for the search */
    bool unseen_blocks, unseen_frees;
    char *allocator; /* its name, unless it is the C library's */
    HPCI_ARRAY(struct single_leak) single_leaks;
};

void process_heap_free(struct process_heap *owned);

/* Takes a message that names an allocator, or a use of one that is not followed. */
void process_heap_take_allocator(struct tracer *tracer, const struct traced_process *process,
                                 const struct message *message);

/* Stops the thread's process and finds its leaks, once. `exit` is NULL unless the thread
 * is exiting. `drain` must bring the heaps up to date with all that has been sent. */
void process_heap_search(struct tracer *tracer, const struct traced_thread *thread,
                         const struct exiting_message *exit, void (*drain)(struct tracer *tracer));

#endif
