/* The contract between a kind of recording and the recorder. A source turns whatever it watches
 * into stacks with weights; the recorder names them, labels them and writes them, and knows nothing
 * of any one source. All calls are made on one thread. Times are CLOCK_MONOTONIC nanoseconds. A
 * failure is a negative errno, or NULL, after hpci_fail(). */
#ifndef SHIKARI_RECORD_SOURCE_H
#define SHIKARI_RECORD_SOURCE_H

#include "shikari/store/recording.h"
#include "shikari/symbols/binary.h"

#include <hpc/sampler.h>
#include <stdbool.h>
#include <stdint.h>

struct event_list;
struct jvm;
struct jvms;
struct recorder;

/* What the user asked for, by preset or option. Zero and NULL mean "not given". */
struct source_request {
    char *const *command; /* NULL when there is none to launch */
    bool command_only;    /* the target is that command and its children: no -a, -p and such */
    bool paused;          /* the first resume() comes later than the command's start */
    const struct event_list *events; /* see event_list.h; NULL if none was named */
    uint64_t period;
    uint32_t frequency;
    size_t stack_bytes;
    size_t buffer_bytes;
    const char *model;    /* of the simulator */
    bool thread_states;   /* ask the kernel for switches, and call recorder_follow_switches() */
    bool addresses;       /* fill in each sample's `data`, and report data mappings */
    size_t leak_contents; /* how many bytes to keep of a leaked block */
    const char *classes;  /* the Java classes whose calls to count */
};

/* The steps, in the order of their calls. All but create and destroy may be NULL. */
struct source {
    const char *name;        /* as the right side of a preset's definition */
    const char *description; /* if not NULL, the source is also a preset of its own name */
    bool samples_events;     /* whether -e, -c and -F mean anything to it */

    /* Before the launch: check the request, call recorder_setenv(). Returns `self`. The request
     * outlives the source. */
    void *(*create)(struct recorder *recorder, const struct source_request *request);
    /* The target exists; a command has been forked, as `pid` (else 0), and is held before its
     * exec. Weights and details must be declared by the end of this step. */
    int (*attach)(void *self, const hpc_target *target, int32_t pid);
    /* A descriptor whose readiness brings the next poll forward. Asked once, after attach. */
    int (*fd)(void *self);
    /* Hands over what has come. Called at least every 50 ms, paused or not, and just before each
     * of the four steps below. It must return even if more keeps coming. */
    int (*poll)(void *self);
    /* Measuring begins. Unless the request is paused, the first call precedes the exec. */
    int (*resume)(void *self, uint64_t time);
    /* Measuring is paused. It is not called at the end: finish is. */
    int (*pause)(void *self, uint64_t time);
    /* The program or the user noted a moment. The recorder has stored the mark itself. */
    int (*mark)(void *self, uint64_t time, const char *label);
    /* The target has ended or is about to be left, or sent SIGTERM: emit the last samples and the
     * notes. After a failure here the file is still completed. */
    int (*finish)(void *self, uint64_t time);
    void (*destroy)(void *self);
    /* Passes each stack id that it holds through recorder_renew(), after any poll. --window and
     * --hang forget old stacks in this way, and refuse a source that lacks the step. */
    void (*renew_stacks)(void *self);
};

/* ---- What a source may call. ---- */

/* Sets a variable for the command alone. Only during create. */
int recorder_setenv(struct recorder *recorder, const char *name, const char *value);
/* What the command would see, earlier recorder_setenv() calls included, or NULL. */
const char *recorder_getenv(const struct recorder *recorder, const char *name);

/* For a source that interns far more stacks than its samples use: only those are named and stored.
 * Only during create. */
void recorder_store_used_stacks_only(struct recorder *recorder);

enum {
    RECORDER_MAX_WEIGHTS = 8,
    RECORDER_MAX_DETAILS = RECORDING_MAX_DETAILS
};

/* Declares a weight and returns its index in recorder_sample.weights, counted from 0. The first is
 * the one that reports show by default. `samples` exists without being declared. `unit` is "ns",
 * "bytes" or "count". */
int recorder_add_weight(struct recorder *recorder, const char *name, const char *unit);

/* For a source that samples: the number of events that one sample stands for, or PERIOD_VARIES. */
void recorder_period(struct recorder *recorder, uint64_t period);
/* The same for one weight, where they differ. */
void recorder_weight_period(struct recorder *recorder, int weight, uint64_t period);

/* Declares a text that samples carry, such as "path", and returns its index in
 * recorder_sample.details. Reports group by it with --by NAME. */
int recorder_add_detail(struct recorder *recorder, const char *name);

/* Processes and threads. Report each before the stacks that depend on it. A fork copies the
 * parent's name and mappings; with pid == parent_pid it is a new thread. An exec drops the
 * mappings. A thread that is the process's first also names the process. */
int recorder_fork(struct recorder *recorder, uint64_t time, int32_t pid, int32_t tid,
                  int32_t parent_pid, int32_t parent_tid);
int recorder_exec(struct recorder *recorder, uint64_t time, int32_t pid, const char *name);
int recorder_name(struct recorder *recorder, int32_t pid, int32_t tid, const char *name);
int recorder_map(struct recorder *recorder, int32_t pid, const struct hpc_mapping *mapping);
/* Under `addresses`: memory of any kind was mapped, over whatever was there. Only the range and the
 * path count, which is a file's, "[stack]", "[heap]", or "//anon". It names what lies in no heap
 * block, thread's stack or binary; variables are found from recorder_map() alone. */
int recorder_map_data(struct recorder *recorder, uint64_t time, int32_t pid,
                      const struct hpc_mapping *mapping);
/* A process is forgotten when its last thread has exited. Stack ids stay valid. */
int recorder_exit(struct recorder *recorder, uint64_t time, int32_t pid, int32_t tid);

enum recorder_stack_flag {
    RECORDER_STACK_TRUNCATED = 1 << 0,  /* it does not reach its thread's root */
    RECORDER_STACK_EXACT_LEAF = 1 << 1, /* the first address is not a return address */
};

/* Gives the time of the stacks and the changes of mappings that follow, which tells what generated
 * code was where. A source that never calls this has them taken as of now. */
void recorder_set_time(struct recorder *recorder, uint64_t time);

/* Interns return addresses, innermost first, against the process's mappings of the moment. Returns
 * an id, 0 or more, that is good for any thread until the end of the recording. */
int64_t recorder_stack(struct recorder *recorder, int32_t pid, const uint64_t *addresses,
                       size_t count, uint32_t flags);
/* The same for a sampler's sample, which it unwinds. `truncated` may be NULL. */
int64_t recorder_unwind(struct recorder *recorder, int32_t pid, const struct hpc_sample *sample,
                        bool *truncated);
/* The user-mode frames of the stack that was unwound last, innermost first, and their number. */
size_t recorder_last_user_frames(struct recorder *recorder, const struct code_address **frames);
/* The place of a variable in its binary. The binary is NULL for any other memory. */
struct code_address recorder_locate_data(struct recorder *recorder, int32_t pid, uint64_t address);
struct binary *recorder_kernel(struct recorder *recorder);
/* Whether a sampler's record had better be put off, with all that follow it, because a JVM has yet
 * to describe its code. That is never so for long. */
bool recorder_wants_later(struct recorder *recorder, const struct hpc_record *record);
/* States the time of the first record that has been put off, or 0 for none. */
void recorder_put_off(struct recorder *recorder, uint64_t time);
/* The time up to which records have been taken, by a poll that began at `now`. */
uint64_t recorder_settled(const struct recorder *recorder, uint64_t now);
/* Under --jit, the agents in JVMs: see java/jvms.h. Otherwise NULL. */
struct jvms *recorder_jvms(const struct recorder *recorder);
/* Why a JVM got no agent, or NULL. */
const char *recorder_java_problem(const struct recorder *recorder);
/* A stack of that JVM's positions, innermost first: see java/positions.h. */
int64_t recorder_java_stack(struct recorder *recorder, int32_t pid, struct jvm *jvm,
                            const uint64_t *positions, size_t count, bool truncated);
/* What lies at an address now, and a stack of that one frame, which may be asked for later. */
struct code_address recorder_locate(struct recorder *recorder, int32_t pid, uint64_t address);
uint32_t recorder_leaf(struct recorder *recorder, struct code_address where);
/* A stack of one frame that stands for no code, such as "[no stack]". */
int64_t recorder_placeholder(struct recorder *recorder, const char *name);
/* Two related stacks as one: the frames of `outer`, a frame called `name` that stands for no code,
 * and the frames of `inner`. Either stack may be STACK_EMPTY. */
uint32_t recorder_join(struct recorder *recorder, uint32_t outer, const char *name, uint32_t inner);
/* The stack `caller`, with the innermost frame of `leaf` called from it. */
uint32_t recorder_call(struct recorder *recorder, uint32_t caller, uint32_t leaf);
/* The new id of a stack. Only during renew_stacks. */
uint32_t recorder_renew(struct recorder *recorder, uint32_t stack);

enum {
    RECORDER_NO_CPU = -1
};

/* What a sample did to memory. Zero means none, or not known. The recorder names the object, for
 * which a sample may come up to 250 ms after its time. Give forks and execs their true times. */
struct data_access {
    uint64_t address;
    uint64_t stack_pointer; /* the thread's, which tells its stack from other memory */
    enum hpc_access access;
    enum hpc_memory_level level;
    uint32_t latency; /* cycles; kept only after recorder_keep_latency() */
};

/* For a source whose accesses have latencies, after it has declared its own weights. */
int recorder_keep_latency(struct recorder *recorder);

struct recorder_sample {
    uint64_t time;   /* need not be in order; it picks the label */
    uint64_t length; /* of a wait or a call that began at `time`; 0 for a moment */
    int32_t pid, tid;
    int32_t cpu; /* or RECORDER_NO_CPU */
    uint32_t stack;
    const char *details[RECORDER_MAX_DETAILS]; /* each may be NULL; copied */
    bool summed; /* it stands for `samples` samples, which may be 0, and not for one */
    uint64_t samples;
    uint64_t weights[RECORDER_MAX_WEIGHTS];
    struct data_access data;
};

/* Stores a sample. Leaving out what happened while paused is the source's job. */
int recorder_emit(struct recorder *recorder, const struct recorder_sample *sample);

/* For the timeline: takes every record of a sampler that has HPC_SAMPLER_SWITCHES, in order. */
void recorder_follow_switches(struct recorder *recorder, const struct hpc_record *record);

/* Declares a level that varies over time, such as the heap's size, and returns its id. */
int recorder_add_series(struct recorder *recorder, const char *name, const char *unit);
int recorder_point(struct recorder *recorder, int series, uint64_t time, int32_t pid,
                   uint64_t value);

/* The heap over time, for a source that has no renew_stacks and no companion. A holding names a
 * sample by the number that recorder_next_sample() gave just before it was emitted. A moment says
 * that the holdings so far describe the heap at `time`. */
uint64_t recorder_next_sample(const struct recorder *recorder);
void recorder_holding(struct recorder *recorder, const struct holding *holding);
void recorder_moment(struct recorder *recorder, uint64_t time);

/* A sentence on what the recording lacks and the cure. The summary and every report show it. */
__attribute__((format(printf, 2, 3))) int recorder_note(struct recorder *recorder,
                                                        const char *format, ...);
/* States how many samples have been dropped so far. */
void recorder_lost(struct recorder *recorder, uint64_t count);

/* What the recording says about itself. FACT_EVENT is the preset's name unless it is set here. */
void recorder_fact(struct recorder *recorder, enum fact fact, const char *value);
void recorder_figure(struct recorder *recorder, enum figure figure, uint64_t value);

#endif
