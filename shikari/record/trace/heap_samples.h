/* Turns the sums of a process's heap into the recording's samples, one for each site. */
#ifndef SHIKARI_RECORD_TRACE_HEAP_SAMPLES_H
#define SHIKARI_RECORD_TRACE_HEAP_SAMPLES_H

#include "shikari/record/trace/tracer.h"

enum {
    LARGEST_EXACT_SIZE = 256
};

/* Larger sizes share a class up to each power of two. */
static inline uint32_t size_class_of(uint64_t size)
{
    return size <= LARGEST_EXACT_SIZE
               ? (uint32_t)size
               : LARGEST_EXACT_SIZE + 64 - (uint32_t)__builtin_clzll(size - 1);
}

struct size_class_name {
    char text[48];
};

/* The value of the detail `size`. */
struct size_class_name size_class_name(uint32_t size_class);

/* Adds the weights and the details. */
int heap_samples_declare(struct tracer *tracer);

/* What was allocated since the last call. */
void heap_samples_emit_fresh(struct tracer *tracer, const struct traced_process *process);

/* What the sites hold that have changed since the last call, for the recorder's next moment. */
void heap_samples_emit_holdings(struct tracer *tracer, const struct traced_process *process);

/* What was held at the peak, is live and has leaked: once, at the process's end. It uses up the
 * heap's sums. */
void heap_samples_emit_levels(struct tracer *tracer, const struct traced_process *process);

#endif
