/* The preset `calls`: exact counts and times from the probes of -finstrument-functions, and from
 * those that the agent puts into Java methods. */
#include "base/clock.h"
#include "cli/exit.h"
#include "shikari/record/trace/call_tree.h"
#include "shikari/record/trace/java_calls.h"
#include "shikari/record/trace/sources.h"
#include "shikari/record/trace/tracer.h"

static const struct tracer_weight weights[] = {{"time", "ns"}, {"calls", "count"}};

enum {
    REPORT_NS = 250 * 1000 * 1000,
    CALIBRATION_GAPS = 2 * CALIBRATION_CALLS - 1,
};

struct thread_calls {
    struct call_tree tree;
    uint64_t calibrated_at;
    HPCI_ARRAY(uint64_t) gaps; /* between the probes of empty calls */
};

struct calls {
    struct tracer tracer;
    struct call_meter meter;
    struct hpci_map forks; /* the parent's open calls, by token, until the child claims them */
    struct java_calls java;
    uint64_t reported_at;
    bool saw_probes, too_deep;
};

static void name_new_nodes(struct calls *self, const struct traced_thread *thread)
{
    tracer_check(&self->tracer,
                 call_tree_name(thread->data, self->tracer.recorder, thread->process->pid));
}

static void report_thread(struct calls *self, const struct traced_thread *thread)
{
    struct call_tree *const tree = thread->data;
    const struct recorder_sample sample = {.pid = thread->process->pid, .tid = thread->tid};

    name_new_nodes(self, thread);
    tracer_check(&self->tracer, call_tree_emit(tree, self->tracer.recorder, &sample));
    self->too_deep |= tree->too_deep;
}

/* With a time, open calls are charged up to it first. */
static void report_all(struct calls *self, uint64_t time)
{
    for (uint32_t i = 0; i < MAX_CHANNELS; i++) {
        const struct traced_thread *const thread = &self->tracer.threads[i];
        if (!thread->process || !thread->data)
            continue;
        if (time)
            call_tree_charge(thread->data, time, &self->meter);
        report_thread(self, thread);
    }
    self->reported_at = hpci_now();
}

static int by_value(const void *a, const void *b)
{
    return HPCI_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* The mean of the middle half: an interrupt or a page fault is not the probe's cost. */
static void calibrate(struct calls *self, struct thread_calls *state, uint64_t time)
{
    double sum = 0;

    if (state->calibrated_at) {
        or_die(HPCI_PUSH(&state->gaps, time - state->calibrated_at));
        state->tree.owed_ns += (double)(time - state->calibrated_at);
    }
    state->calibrated_at = time;
    if (state->gaps.count < CALIBRATION_GAPS)
        return;
    hpci_sort(state->gaps.items, state->gaps.count, sizeof(uint64_t), by_value);
    const uint64_t *const middle = state->gaps.items + CALIBRATION_CALLS / 2;
    for (size_t i = 0; i < CALIBRATION_CALLS; i++)
        sum += (double)middle[i];
    self->meter.probe_ns = sum / CALIBRATION_CALLS;
    state->gaps.count = state->calibrated_at = 0;
}

static void take_probe(struct calls *self, struct traced_thread *thread,
                       const struct probe_message *probe)
{
    struct thread_calls *const state = thread->data;

    self->saw_probes |= probe->function != 0;
    if (!probe->function)
        calibrate(self, state, probe->time);
    else if (probe->header.type == MESSAGE_LEAVE)
        call_tree_leave(&state->tree, probe, &self->meter);
    else
        call_tree_enter(&state->tree, probe, &self->meter);
    if (state->tree.named_nodes < state->tree.nodes.count && probe->function)
        name_new_nodes(self, thread);
}

static void drop_fork(struct calls *self, uint64_t token)
{
    const uint64_t *const saved = hpci_map_find(&self->forks, token);

    if (!saved)
        return;
    call_tree_free((struct call_tree *)*saved);
    free((void *)*saved);
    hpci_map_remove(&self->forks, token);
}

static void save_fork(struct calls *self, const struct call_tree *parent, uint64_t token)
{
    struct call_tree *const saved = must(malloc(sizeof *saved));

    call_tree_init(saved);
    call_tree_inherit(saved, parent);
    drop_fork(self, token);
    or_die(hpci_map_put(&self->forks, token, (uint64_t)saved));
}

static void claim_fork(struct calls *self, struct traced_thread *thread, uint64_t token)
{
    const uint64_t *const saved = hpci_map_find(&self->forks, token);
    struct call_tree *const tree = thread->data;

    if (saved)
        call_tree_inherit(tree, (const struct call_tree *)*saved);
    tree->time = thread->started;
    drop_fork(self, token);
}

static void take_message(struct tracer *tracer, struct traced_thread *thread,
                         const struct message *message)
{
    struct calls *const self = (struct calls *)tracer;
    const uint64_t value = ((const struct value_message *)message)->value;

    if (!thread->data) {
        struct thread_calls *const state = thread->data = must(calloc(1, sizeof *state));
        call_tree_init(&state->tree);
    }
    if (message->type == MESSAGE_ENTER || message->type == MESSAGE_LEAVE)
        take_probe(self, thread, (const struct probe_message *)message);
    else if (message->type == MESSAGE_JAVA_PROBE)
        java_calls_take(&self->java, thread, (const struct probe_message *)message, &self->meter);
    else if (message->type == MESSAGE_HAS_JVM)
        self->java.has_jvm = true;
    else if (message->type == MESSAGE_STALLED)
        ((struct call_tree *)thread->data)->owed_ns += (double)value;
    else if (message->type == MESSAGE_CLOCK)
        call_tree_charge(thread->data, value, &self->meter);
    else if (message->type == MESSAGE_FORKING)
        save_fork(self, thread->data, value);
    else if (message->type == MESSAGE_FORKED)
        claim_fork(self, thread, value);
}

static void end_thread(struct tracer *tracer, struct traced_thread *thread)
{
    struct thread_calls *const state = thread->data;

    if (!state)
        return;
    report_thread((struct calls *)tracer, thread);
    call_tree_free(&state->tree);
    HPCI_ARRAY_FREE(&state->gaps);
    free(state);
}

static void destroy(void *source)
{
    struct calls *const self = source;

    while (self->forks.count)
        drop_fork(self, hpci_map_next(&self->forks, &(size_t){0})->key);
    hpci_map_free(&self->forks);
    java_calls_free(&self->java);
    tracer_destroy(source);
}

static void *create(struct recorder *recorder, const struct source_request *request)
{
    static const struct tracer_kind kind = {"calls",    sizeof(struct calls),   take_message,
                                            end_thread, java_calls_end_process, false};
    struct calls *const self = tracer_create(&kind, recorder, request);

    if (!self || java_calls_init(&self->java, &self->tracer) == 0)
        return self;
    destroy(self);
    return NULL;
}

static int attach(void *source, const struct hpc_target *target, int32_t pid)
{
    (void)target;
    (void)pid;
    return tracer_add_weights(source, weights, HPCI_COUNT_OF(weights));
}

static int poll_calls(void *source)
{
    struct calls *const self = source;

    tracer_poll(source);
    if (hpci_now() - self->reported_at > REPORT_NS)
        report_all(self, 0);
    return self->tracer.status;
}

static int mark(void *source, uint64_t time, const char *label)
{
    (void)label;
    report_all(source, time);
    return 0;
}

static int resume(void *source, uint64_t time)
{
    report_all(source, time);
    ((struct calls *)source)->meter.measuring = true;
    return tracer_resume(source, time);
}

static int pause_calls(void *source, uint64_t time)
{
    report_all(source, time);
    ((struct calls *)source)->meter.measuring = false;
    return tracer_pause(source, time);
}

static int finish(void *source, uint64_t time)
{
    struct calls *const self = source;
    struct recorder *const recorder = self->tracer.recorder;

    report_all(self, time);
    int status = tracer_finish(source, time);
    if (status < 0 || (status = java_calls_finish(&self->java, self->saw_probes)) < 0)
        return status;
    if (!self->saw_probes && !self->java.saw_probes)
        return hpci_fail(ENODATA, "the command called no function that has probes; compile it with "
                                  "-finstrument-functions, or add --simulate, which needs none");
    recorder_note(recorder,
                  "Each call's probes took about %.0f ns, which is left out of the times.",
                  2 * self->meter.probe_ns);
    if (self->too_deep)
        recorder_note(recorder, CALL_TREE_TOO_DEEP, MAX_FRAMES);
    return status;
}

const struct source calls_source = {
    .name = "calls",
    .description = "exact call counts: with -finstrument-functions, --simulate or --jit",
    .create = create,
    .attach = attach,
    .fd = tracer_fd,
    .poll = poll_calls,
    .resume = resume,
    .pause = pause_calls,
    .mark = mark,
    .finish = finish,
    .destroy = destroy,
};
