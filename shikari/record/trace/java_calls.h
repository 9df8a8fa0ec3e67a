/* The Java side of the preset calls: which classes got probes, and what those report. */
#ifndef SHIKARI_RECORD_TRACE_JAVA_CALLS_H
#define SHIKARI_RECORD_TRACE_JAVA_CALLS_H

#include "base/buffer.h"
#include "shikari/record/trace/call_tree.h"
#include "shikari/record/trace/tracer.h"

struct java_calls {
    struct tracer *tracer;
    struct hpci_buffer choice; /* --classes, with slashes for dots */
    struct hpci_map matched;   /* the offsets of its items that chose a class */
    uint64_t paths;            /* of calls, over all threads */
    bool has_jvm, has_agent, was_refused, saw_class, saw_jdk_class, saw_probes;
};

/* While the source is created. `self` is zeroed. */
int java_calls_init(struct java_calls *self, struct tracer *tracer);
void java_calls_free(struct java_calls *self);

/* A MESSAGE_JAVA_PROBE, for the call tree with which the thread's `data` begins. */
void java_calls_take(struct java_calls *self, const struct traced_thread *thread,
                     const struct probe_message *probe, const struct call_meter *meter);
void java_calls_end_process(struct tracer *tracer, struct traced_process *process);

/* Adds the notes. Fails, with the reason, if Java's calls were wanted and no probe was seen. */
int java_calls_finish(struct java_calls *self, bool saw_native_probes);

#endif
