/* Checks the guards and the quarantined blocks of a process from outside, while it may be running.
 * The process can write all that is read here, so nothing is trusted. */
#ifndef SHIKARI_RECORD_TRACE_HEAP_SCAN_H
#define SHIKARI_RECORD_TRACE_HEAP_SCAN_H

#include "shikari/record/preload/heap_protocol.h"
#include "shikari/record/trace/memory.h"

typedef void fault_visitor(void *context, const struct heap_fault *fault);

/* `first_leaf` is that of the heap_table_message. Returns false if the process went before the
 * end. */
bool heap_scan(const struct memory *memory, uint64_t first_leaf, fault_visitor *visit,
               void *context);

#endif
