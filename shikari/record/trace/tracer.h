/* What the preloaded sources share: the processes and threads that joined, and their stacks. */
#ifndef SHIKARI_RECORD_TRACE_TRACER_H
#define SHIKARI_RECORD_TRACE_TRACER_H

#include "base/array.h"
#include "base/map.h"
#include "shikari/record/preload/protocol.h"
#include "shikari/record/source.h"
#include "shikari/record/trace/arena.h"

struct traced_process {
    uint32_t number;
    int32_t pid;
    bool forked;         /* it has memory of its parent's */
    bool replaced;       /* by an exec */
    bool sandboxed;      /* and so no longer traced */
    bool has_namespaces; /* of the loader, in which libraries run untraced */
    char name[17];
    uint32_t thread_count;
    struct hpci_map stacks; /* the recorder's ids, by the program's keys */
    void *data;             /* the source's own */
};

struct traced_thread {
    struct traced_process *process; /* NULL if the channel is not in use */
    int32_t tid;
    uint64_t started;
    void *data;
};

struct tracer;

struct tracer_kind {
    const char *preset;
    size_t size; /* of the source's struct, which begins with its struct tracer */
    /* Only the first is required. */
    void (*message)(struct tracer *tracer, struct traced_thread *thread,
                    const struct message *message);
    void (*thread_ended)(struct tracer *tracer, struct traced_thread *thread);
    void (*process_ended)(struct tracer *tracer, struct traced_process *process);
    /* It runs beside another source, which alone tells the recorder of processes and their code. So
     * `message` also gets those about mappings and stacks. */
    bool is_companion;
};

struct tracer {
    const struct tracer_kind *kind;
    struct recorder *recorder;
    const struct source_request *request;
    struct arena *arena;
    int status; /* the first failure */
    bool anyone_joined, missed_mappings;
    struct hpci_map notes; /* the hashes of those about single programs */
    HPCI_ARRAY(struct traced_process *) processes;
    struct traced_thread threads[MAX_CHANNELS];
};

/* For a source's create step: returns its zeroed struct, or NULL. */
void *tracer_create(const struct tracer_kind *kind, struct recorder *recorder,
                    const struct source_request *request);

/* These can be a source's steps as they are. */
int tracer_fd(void *self);
int tracer_poll(void *self);
int tracer_resume(void *self, uint64_t time);
int tracer_pause(void *self, uint64_t time);
int tracer_finish(void *self, uint64_t time);
void tracer_destroy(void *self);

struct tracer_weight {
    const char *name, *unit;
};

int tracer_add_weights(struct tracer *tracer, const struct tracer_weight *weights, size_t count);

/* Keeps the first failure, for the next step to return. Passes on a result of 0 or more, and turns
 * a failure into 0. */
uint32_t tracer_check(struct tracer *tracer, int64_t result);

/* A note about one program or library. It is made once, and only the first few are shown. */
__attribute__((format(printf, 2, 3))) void tracer_note(struct tracer *tracer, const char *format,
                                                       ...);

/* One of the strings of a texts_message, counted from 0. */
const char *tracer_text(const struct message *message, int index);

/* The recorder's id for a stack that the process has sent. */
uint32_t tracer_stack(struct tracer *tracer, const struct traced_process *process, uint64_t key);

#endif
