/* Stops the threads of a traced process, and reads their registers. */
#ifndef SHIKARI_RECORD_TRACE_FREEZE_H
#define SHIKARI_RECORD_TRACE_FREEZE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "shikari/record/thread_stop.h"

struct freeze {
    int32_t pid;
    HPCI_ARRAY(struct thread_stop) threads;
    HPCI_ARRAY(uint64_t) registers; /* of all threads together */
    HPCI_ARRAY(uint64_t) stack_pointers;
    bool incomplete; /* a thread could not be stopped */
};

/* Stops every thread but `waiting_tid`. `freeze` starts zeroed. */
void freeze_process(struct freeze *freeze, int32_t pid, int32_t waiting_tid);

/* Lets them run on, and frees the lists. */
void freeze_release(struct freeze *freeze);

#endif
