/* The recorder as the main loop sees it. Sources see only source.h. */
#ifndef SHIKARI_RECORD_RECORDER_H
#define SHIKARI_RECORD_RECORDER_H

#include "shikari/record/access_queue.h"
#include "shikari/record/environment.h"
#include "shikari/record/java/launch.h"
#include "shikari/record/node.h"
#include "shikari/record/stacks.h"
#include "shikari/record/storing.h"
#include "shikari/record/timeline.h"

struct label_change {
    uint64_t time;
    uint32_t label;
};

/* For java_agent.h. All zero is a recording without --jit. */
struct java_agent {
    struct jvms *jvms;
    struct java_launch launch;
    char *problem;  /* why JVMs get no agent at all; or NULL */
    bool has_noted; /* a JVM that could not be attached to */
};

struct recorder {
    struct writer *writer;
    struct binaries *binaries;
    struct spaces *spaces;
    struct stacks *stacks;
    struct threads threads;
    struct storing storing;
    struct timeline timeline;
    struct access_queue *accesses; /* under --addresses; otherwise NULL */
    int latency_weight;            /* or 0 for none, since the source's own come first */
    struct transfer renewal;
    environment environment;
    struct java_agent java;
    struct node node;
    HPCI_ARRAY(struct label_change) labels; /* by rising time */
    const char *wanted_weight;              /* to show by default, or NULL for the first */
    bool has_wanted_weight;
    int weight_count, detail_count;
    uint64_t put_off; /* see recorder_put_off() */
    uint64_t emitted, lost;
};

/* Takes over the writer. `window` and `hang` are those options' times, or 0. */
struct recorder *recorder_new(struct writer *writer, uint64_t window, uint64_t hang);
void recorder_free(struct recorder *recorder);

/* For --jit, before the source is created. */
void recorder_expect_java(struct recorder *recorder);

/* For --addresses: the first before the source is created, the second once it has attached. */
void recorder_keep_addresses(struct recorder *recorder);
int recorder_add_data_details(struct recorder *recorder);

/* Stores the samples that wait for their objects' names, and notes what those names lack. */
void recorder_flush_accesses(struct recorder *recorder);

/* Samples from `time` on carry this label. */
void recorder_label(struct recorder *recorder, uint64_t time, const char *label);
/* `pid` and `tid` are those of the thread that made it, or 0. */
void recorder_mark(struct recorder *recorder, uint64_t time, int32_t pid, int32_t tid,
                   const char *label);

/* Forgets the stacks that no pending sample uses any longer, if that is worth doing. */
void recorder_tidy(struct recorder *recorder, const struct source *source, void *self);

#endif
