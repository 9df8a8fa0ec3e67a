/* The preset `allocations` under --jit: the objects that JVMs sample, beside all that the preset
 * records of a command. In a JVM that is already running, only the objects. */
#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/number.h"
#include "base/procfs.h"
#include "cli/exit.h"
#include "shikari/record/java/agent/traced.h"
#include "shikari/record/java/jvms.h"
#include "shikari/record/java/positions.h"
#include "shikari/record/trace/heap_samples.h"
#include "shikari/record/trace/sources.h"
#include "shikari/store/heap_names.h"

struct java_objects {
    struct recorder *recorder;
    void *heap; /* of allocations_source, or NULL */
    int type_detail;
    uint64_t resumed_at, paused_at; /* the last of each; the second is UINT64_MAX until it comes */
    struct hpci_map names;          /* from a tid to the hash of its name */
    unsigned short random[3];
    uint32_t shortest_interval, longest_interval; /* of the samples that were kept */
    bool has_begun, was_refused;
};

/* Each byte is as likely as any other to trigger a sample, so an object stands for the inverse of
 * the chance that one of its bytes did. Rounding at random keeps the sums unbiased. */
static uint64_t objects_for(struct java_objects *self, const struct java_object *object)
{
    if (!object->interval || !object->size)
        return 1;
    return (uint64_t)(-1 / expm1(-(double)object->size / object->interval) + erand48(self->random));
}

static void name_thread(struct java_objects *self, int32_t pid, const struct java_object *object)
{
    char name[sizeof object->thread_name + 1] = "";
    uint64_t *const known = must(hpci_map_slot(&self->names, (uint32_t)object->tid));
    const uint64_t hash = hpci_hash_bytes(object->thread_name, sizeof object->thread_name);

    if (*known == hash)
        return;
    *known = hash;
    recorder_name(self->recorder, pid, object->tid,
                  memcpy(name, object->thread_name, sizeof object->thread_name));
}

static uint32_t stack_of(struct java_objects *self, int32_t pid, struct jvm *jvm,
                         const struct java_object *object)
{
    const struct java_frame *const frames = (const struct java_frame *)(object + 1);
    uint64_t positions[JAVA_MAX_FRAMES];

    for (uint32_t i = 0; i < object->depth; i++)
        positions[i] =
            position_in_method(jvm, jvm_method(jvm, frames[i].method), (int32_t)frames[i].bci);
    return (uint32_t)recorder_java_stack(self->recorder, pid, jvm, positions, object->depth,
                                         object->truncated);
}

static void take_object(struct java_objects *self, int32_t pid, struct jvm *jvm,
                        const struct java_record *record, const struct java_object *object)
{
    const size_t size = record->size - sizeof *record;

    if (size < sizeof *object || object->depth > JAVA_MAX_FRAMES)
        return;
    const size_t signature_at = sizeof *object + object->depth * sizeof(struct java_frame);
    if (!java_ends_in_text(object, size, signature_at))
        return;
    const struct size_class_name size_name = size_class_name(size_class_of(object->size));
    const uint64_t count = objects_for(self, object);
    struct recorder_sample sample = {.time = record->time,
                                     .pid = pid,
                                     .tid = object->tid,
                                     .cpu = RECORDER_NO_CPU,
                                     .stack = stack_of(self, pid, jvm, object),
                                     .details = {size_name.text},
                                     .summed = true,
                                     .samples = count,
                                     .weights = {count * object->size, count}};
    struct hpci_buffer type = {0};
    java_add_type((const char *)object + signature_at, &type);
    sample.details[self->type_detail] = hpci_buffer_string(&type);
    name_thread(self, pid, object);
    recorder_emit(self->recorder, &sample);
    hpci_buffer_free(&type);
    self->shortest_interval = MIN(self->shortest_interval, object->wanted_interval);
    self->longest_interval = MAX(self->longest_interval, object->wanted_interval);
}

static void take_jvm(struct java_objects *self, int32_t pid, uint64_t time, bool has_begun)
{
    char name[32] = "";

    self->has_begun |= has_begun;
    self->was_refused |= !has_begun;
    if (self->heap)
        return;
    hpci_proc_read(pid, 0, "comm", name, sizeof name);
    name[strcspn(name, "\n")] = '\0';
    recorder_exec(self->recorder, time, pid, name);
}

static void take_record(void *context, int32_t pid, struct jvm *jvm,
                        const struct java_record *record, const void *body)
{
    struct java_objects *const self = context;

    if (record->kind == JAVA_TRACING && record->size > sizeof *record)
        take_jvm(self, pid, record->time, *(const uint32_t *)body);
    else if (record->kind == JAVA_OBJECT && record->time >= self->resumed_at &&
             record->time < self->paused_at)
        take_object(self, pid, jvm, record, body);
}

static void destroy(void *source)
{
    struct java_objects *const self = source;

    if (self->heap)
        allocations_source.destroy(self->heap);
    hpci_map_free(&self->names);
    free(self);
}

static void *create(struct recorder *recorder, const struct source_request *request)
{
    if (request->period > INT32_MAX) {
        hpci_fail(EINVAL, "-c: a JVM allows at most %d bytes between samples", INT32_MAX);
        return NULL;
    }
    struct java_objects *const self = must(malloc(sizeof *self));
    char period[24];
    *self = (struct java_objects){.recorder = recorder, .shortest_interval = UINT32_MAX};
    if (request->command && !(self->heap = allocations_source.create(recorder, request))) {
        destroy(self);
        return NULL;
    }
    snprintf(period, sizeof period, "%d", (int)request->period);
    jvms_add_option(recorder_jvms(recorder), OBJECTS_OPTION, period);
    jvms_listen(recorder_jvms(recorder), (struct java_listener){take_record, self});
    return self;
}

static int attach(void *source, const struct hpc_target *target, int32_t pid)
{
    struct java_objects *const self = source;

    if (self->heap) {
        const int status = allocations_source.attach(self->heap, target, pid);
        if (status < 0)
            return status;
    } else {
        recorder_add_weight(self->recorder, WEIGHT_BYTES, "bytes");
        recorder_add_weight(self->recorder, WEIGHT_ALLOCATIONS, "count");
        recorder_add_detail(self->recorder, "size");
        recorder_fact(self->recorder, FACT_PRECISION, "exact");
    }
    return self->type_detail = recorder_add_detail(self->recorder, "type");
}

static int heap_fd(void *source)
{
    const struct java_objects *const self = source;

    return self->heap ? allocations_source.fd(self->heap) : -1;
}

/* The first poll follows the attempts to attach. */
static int poll_objects(void *source)
{
    struct java_objects *const self = source;

    if (self->heap)
        return allocations_source.poll(self->heap);
    if (!self->has_begun)
        jvms_poll(recorder_jvms(self->recorder), 0);
    if (self->has_begun)
        return 0;
    return hpci_fail(EBUSY, "cannot sample the JVM's objects: %s",
                     recorder_java_problem(self->recorder)
                         ?: "another profiler or recording is sampling them; end that first");
}

static int resume(void *source, uint64_t time)
{
    struct java_objects *const self = source;

    if (self->paused_at != UINT64_MAX)
        self->resumed_at = time;
    self->paused_at = UINT64_MAX;
    return self->heap ? allocations_source.resume(self->heap, time) : 0;
}

static int pause_objects(void *source, uint64_t time)
{
    struct java_objects *const self = source;

    self->paused_at = MIN(self->paused_at, time);
    return self->heap ? allocations_source.pause(self->heap, time) : 0;
}

static int mark(void *source, uint64_t time, const char *label)
{
    const struct java_objects *const self = source;

    return self->heap ? allocations_source.mark(self->heap, time, label) : 0;
}

static void note_sampling(const struct java_objects *self)
{
    const struct hpci_number longest = hpci_format_grouped(self->longest_interval);

    if (self->shortest_interval == UINT32_MAX)
        recorder_note(self->recorder, "No Java object was sampled; for more samples give -c 1.");
    else if (self->longest_interval == 0)
        recorder_note(self->recorder, "Java objects were not sampled: each one was recorded.");
    else
        recorder_note(self->recorder,
                      "Java objects were sampled, one in every %s bytes%s, so their figures are "
                      "estimates; -c 1 records each one.",
                      longest.text,
                      self->shortest_interval < self->longest_interval ? " or fewer" : "");
}

static int finish(void *source, uint64_t time)
{
    const struct java_objects *const self = source;

    if (self->has_begun)
        note_sampling(self);
    if (self->has_begun && self->heap)
        recorder_note(self->recorder,
                      "Peak, live and leaked memory leave out Java objects. The type [malloc] "
                      "leaves out the JVM's own memory; for that record without --jit.");
    if (!self->heap)
        recorder_note(self->recorder, "A thread that was already running may be off by the first "
                                      "megabyte or so that it allocated.");
    if (self->was_refused)
        recorder_note(self->recorder, "A JVM's objects are missing, because another profiler was "
                                      "sampling them; run it without that agent.");
    return self->heap ? allocations_source.finish(self->heap, time) : 0;
}

const struct source java_objects_source = {
    .name = "allocations",
    .create = create,
    .attach = attach,
    .fd = heap_fd,
    .poll = poll_objects,
    .resume = resume,
    .pause = pause_objects,
    .mark = mark,
    .finish = finish,
    .destroy = destroy,
};
