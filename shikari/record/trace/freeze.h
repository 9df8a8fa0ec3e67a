/* Holds the threads of a traced process still, and reads their registers. */
#ifndef SHIKARI_RECORD_TRACE_FREEZE_H
#define SHIKARI_RECORD_TRACE_FREEZE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

struct held_thread {
    int32_t tid;
    int signal; /* that it was about to take */
};

struct freeze {
    int32_t pid;
    HPCI_ARRAY(struct held_thread) threads;
    HPCI_ARRAY(uint64_t) registers; /* of all threads together */
    HPCI_ARRAY(uint64_t) stack_pointers;
    bool incomplete; /* a thread could not be stopped */
};

/* Stops every thread but `waiting_tid`. `freeze` starts zeroed. */
void freeze_process(struct freeze *freeze, int32_t pid, int32_t waiting_tid);

/* Lets them run on, and frees the lists. */
void freeze_release(struct freeze *freeze);

#endif
