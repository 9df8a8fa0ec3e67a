/* The preset `allocations`: sums by stack and size, and the heap's size over time. */
#include <inttypes.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/number.h"
#include "cli/exit.h"
#include "shikari/record/trace/heap_moments.h"
#include "shikari/record/trace/heap_samples.h"
#include "shikari/record/trace/process_heap.h"
#include "shikari/record/trace/sources.h"
#include "shikari/record/trace/tracer.h"

enum {
    REPORT_NS = 250 * 1000 * 1000,
    SHORTEST_REPORT_NS = 1000 * 1000,
    SHORTEST_POINT_NS = 20 * 1000,
    QUEUE_LENGTH = 32,
    RECENT_SITES = 1024,
    MOST_ADDRESSED_SITES = 1000 * 1000,
};

struct thread_state {
    struct last_realloc resize;
    bool exiting;
    struct exiting_message exit;
};

/* A heap's table is far larger than the caches, so each change waits while its slot is fetched. */
struct queued_change {
    const struct traced_thread *thread;
    enum message_type type;
    uint64_t address, size, stack, time;
};

struct recent_site {
    uint64_t stack;
    uint32_t heap, size_class, period, site;
    int32_t tid;
};

struct allocations {
    struct tracer tracer;
    uint32_t period, heap_count;
    uint64_t reported_at, summed_since, started_at, latest;
    uint64_t moment_at;
    struct heap_moments moments;
    uint32_t addressed_sites;
    uint32_t exiting_count, unsearched_count;
    bool saw_blocks, missed_threads, named_unseen;
    int series;
    uint64_t bytes; /* in all heaps */
    uint64_t point_at, highest, highest_at;
    struct queued_change queue[QUEUE_LENGTH];
    size_t queued, applied;
    struct recent_site recent_sites[RECENT_SITES];
};

static void report_all_fresh(struct allocations *self)
{
    HPCI_EACH(process, &self->tracer.processes)
        if ((*process)->data)
            heap_samples_emit_fresh(&self->tracer, *process);
    self->reported_at = hpci_now();
}

static uint64_t sum_length(const struct allocations *self)
{
    return SHORTEST_REPORT_NS + (self->latest - self->started_at) / 64;
}

/* A sum covers a small part of the run so far, so that a range of time selects what was allocated
 * in it. The page's model/lanes.js draws sums by the same rule. */
static void end_sums_before(struct allocations *self, uint64_t time)
{
    if (time > self->summed_since + sum_length(self)) {
        report_all_fresh(self);
        self->summed_since = time;
    }
}

/* The highest level since the last point is kept too, so that the chart misses no peak. */
static void add_point(struct allocations *self, uint64_t time)
{
    struct recorder *const recorder = self->tracer.recorder;

    if (self->highest > self->bytes)
        tracer_check(&self->tracer,
                     recorder_point(recorder, self->series, self->highest_at, 0, self->highest));
    tracer_check(&self->tracer, recorder_point(recorder, self->series, time, 0, self->bytes));
    self->point_at = time;
    self->highest = 0;
}

/* Points thin out as the run goes on: about 500 each time that its length doubles. */
static void follow_size(struct allocations *self, uint64_t time)
{
    if (time > self->latest)
        self->latest = time;
    if (self->bytes > self->highest) {
        self->highest = self->bytes;
        self->highest_at = self->latest;
    }
    if (self->latest - self->point_at > SHORTEST_POINT_NS + (self->latest - self->started_at) / 700)
        add_point(self, self->latest);
}

/* Under --addresses each place in the heap is a site of its own, until there are too many. */
static bool keeps_address(const struct allocations *self)
{
    return self->tracer.request->addresses && self->addressed_sites < MOST_ADDRESSED_SITES;
}

static uint32_t find_site(struct allocations *self, const struct queued_change *change)
{
    const struct traced_thread *const thread = change->thread;
    struct heap *const heap = thread->process->data;
    const size_t known = MAX(heap->sites.count, 1);
    const struct site_key key = {.stack =
                                     tracer_stack(&self->tracer, thread->process, change->stack),
                                 .tid = thread->tid,
                                 .size_class = size_class_of(change->size),
                                 .period = self->period,
                                 .address = keeps_address(self) ? change->address : 0,
                                 .size = keeps_address(self) ? change->size : 0};
    const uint32_t site = heap_site(heap, &key, change->time);

    self->addressed_sites += key.address && site == known;
    if (!site)
        tracer_check(&self->tracer, hpci_fail(E2BIG,
                                              "a process allocated from more than %d places; "
                                              "record a shorter stretch",
                                              HEAP_MAX_SITES));
    return site;
}

static uint32_t site_of(struct allocations *self, const struct queued_change *change)
{
    const struct traced_thread *const thread = change->thread;
    const uint32_t size_class = size_class_of(change->size);
    struct recent_site *const recent =
        &self->recent_sites[((change->stack >> 32) + size_class + (uint32_t)thread->tid) %
                            RECENT_SITES];

    if (keeps_address(self))
        return find_site(self, change);
    if (recent->stack != change->stack || recent->size_class != size_class ||
        recent->tid != thread->tid || recent->period != self->period ||
        recent->heap != ((const struct process_heap *)thread->process->data)->number)
        *recent = (struct recent_site){change->stack,
                                       ((const struct process_heap *)thread->process->data)->number,
                                       size_class,
                                       self->period,
                                       find_site(self, change),
                                       thread->tid};
    return recent->site;
}

static void apply(struct allocations *self, const struct queued_change *change)
{
    struct last_realloc *const resize = change->thread->data;
    struct heap *const heap = change->thread->process->data;

    heap_moments_follow(&self->moments, resize, change->type == MESSAGE_RESIZING);
    self->bytes -= heap->bytes;
    if (change->type == MESSAGE_ALLOCATE) {
        end_sums_before(self, change->time);
        heap_allocate(heap, change->address, change->size,
                      change->stack ? site_of(self, change) : 0, change->time);
        self->saw_blocks = true;
    } else if (change->type == MESSAGE_FREE) {
        heap_take(heap, change->address, &(uint64_t){0});
    } else if (change->type == MESSAGE_RESIZING) {
        resize->address = change->address;
        resize->has_block = heap_take(heap, change->address, &resize->block);
    } else if (resize->has_block) {
        heap_put_back(heap, resize->address, resize->block);
    }
    self->bytes += heap->bytes;
    if (change->type == MESSAGE_ALLOCATE)
        follow_size(self, change->time);
}

static void apply_all_but(struct allocations *self, size_t left)
{
    while (self->queued - self->applied > left)
        apply(self, &self->queue[self->applied++ % QUEUE_LENGTH]);
}

static void queue_change(struct allocations *self, const struct traced_thread *thread,
                         const struct message *message)
{
    const struct allocate_message *const block = (const struct allocate_message *)message;
    const uint64_t address = message->type == MESSAGE_ALLOCATE
                                 ? block->address
                                 : ((const struct release_message *)message)->address;

    heap_prefetch(thread->process->data, address);
    self->queue[self->queued++ % QUEUE_LENGTH] = (struct queued_change){
        thread, message->type, address, block->size, block->stack, block->time};
    apply_all_but(self, QUEUE_LENGTH - 1);
}

static void drain(struct tracer *tracer)
{
    tracer_poll(tracer);
    apply_all_but((struct allocations *)tracer, 0);
}

static void take_message(struct tracer *tracer, struct traced_thread *thread,
                         const struct message *message)
{
    struct allocations *const self = (struct allocations *)tracer;

    if (!thread->data)
        thread->data = must(calloc(1, sizeof(struct thread_state)));
    if (!thread->process->data) {
        struct process_heap *const owned = thread->process->data = must(calloc(1, sizeof *owned));
        owned->number = ++self->heap_count;
    }
    struct thread_state *const state = thread->data;
    if (message->type >= MESSAGE_ALLOCATE && message->type <= MESSAGE_KEPT) {
        queue_change(self, thread, message);
    } else if (message->type == MESSAGE_EXITING) {
        self->exiting_count += !state->exiting;
        state->exiting = true;
        state->exit = *(const struct exiting_message *)message;
    } else {
        process_heap_take_allocator(tracer, thread->process, message);
    }
}

static void serve_exits(struct allocations *self)
{
    for (uint32_t i = 0; self->exiting_count && i < MAX_CHANNELS; i++) {
        const struct traced_thread *const thread = &self->tracer.threads[i];
        struct thread_state *const state = thread->process ? thread->data : NULL;
        if (!state || !state->exiting)
            continue;
        const struct exiting_message exit = state->exit;
        state->exiting = false;
        self->exiting_count--;
        process_heap_search(&self->tracer, thread, &exit, drain);
        arena_answer(self->tracer.arena, i);
    }
}

static void end_thread(struct tracer *tracer, struct traced_thread *thread)
{
    struct thread_state *const state = thread->data;

    apply_all_but((struct allocations *)tracer, 0);
    if (state)
        heap_moments_follow(&((struct allocations *)tracer)->moments, &state->resize, false);
    ((struct allocations *)tracer)->exiting_count -= state && state->exiting;
    free(thread->data);
}

static void end_process(struct tracer *tracer, struct traced_process *process)
{
    struct allocations *const self = (struct allocations *)tracer;
    struct process_heap *const owned = process->data;

    if (!owned)
        return;
    heap_samples_emit_fresh(&self->tracer, process);
    heap_samples_emit_levels(&self->tracer, process);
    self->unsearched_count += !owned->searched && !process->replaced && !process->sandboxed &&
                              !owned->unseen_frees && owned->heap.measured_bytes;
    self->missed_threads |= owned->missed_threads;
    self->named_unseen |= owned->unseen_blocks;
    add_point(self, self->latest);
    self->bytes -= owned->heap.bytes;
    process_heap_free(owned);
}

static void *create(struct recorder *recorder, const struct source_request *request)
{
    static const struct tracer_kind kind = {
        "allocations", sizeof(struct allocations), take_message, end_thread, end_process, false};

    return tracer_create(&kind, recorder, request);
}

static int attach(void *source, const struct hpc_target *target, int32_t pid)
{
    struct allocations *const self = source;

    (void)target;
    (void)pid;
    self->started_at = self->latest = hpci_now();
    recorder_moment(self->tracer.recorder, 0);
    self->series =
        (int)tracer_check(source, recorder_add_series(self->tracer.recorder, "heap", "bytes"));
    return heap_samples_declare(&self->tracer);
}

static int poll_heaps(void *source)
{
    struct allocations *const self = source;
    const uint64_t now = hpci_now();

    drain(&self->tracer);
    serve_exits(self);
    /* A free carries no time, so a fall with no allocation after it is noticed here. */
    if (now - self->reported_at > REPORT_NS)
        report_all_fresh(self);
    if (now > self->latest + 10 * HPCI_MILLISECOND)
        follow_size(self, now);
    if (self->heap_count && now > self->moment_at + MIN(sum_length(self), REPORT_NS)) {
        heap_moments_take(&self->moments, &self->tracer, drain);
        self->moment_at = hpci_now();
        recorder_moment(self->tracer.recorder, self->moment_at);
    }
    return self->tracer.status;
}

static int mark(void *source, uint64_t time, const char *label)
{
    struct allocations *const self = source;

    (void)label;
    heap_moments_take(&self->moments, &self->tracer, drain);
    recorder_moment(self->tracer.recorder, time);
    self->period++;
    return self->tracer.status;
}

static int resume(void *source, uint64_t time)
{
    ((struct allocations *)source)->period++;
    return tracer_resume(source, time);
}

static void add_notes(struct allocations *self)
{
    struct recorder *const recorder = self->tracer.recorder;

    if (self->unsearched_count)
        recorder_note(recorder,
                      "Leaks are missing for %" PRIu32 " process%s, killed or with memory that "
                      "could not be read; live-bytes shows all that was held.",
                      self->unsearched_count, self->unsearched_count == 1 ? "" : "es");
    if (self->missed_threads)
        recorder_note(recorder,
                      "Some threads could not be stopped for the leak search, because "
                      "ptrace was refused; a block held only in a register shows as leaked.");
    if (self->addressed_sites == MOST_ADDRESSED_SITES)
        recorder_note(recorder,
                      "After the first %s different blocks, only those that were live at the end "
                      "have addresses; choose a part of the run with --paused and the remote hook.",
                      hpci_format_grouped(MOST_ADDRESSED_SITES).text);
    if (self->tracer.request->leak_contents)
        recorder_note(recorder,
                      "The recording holds the program's own data: up to %zu bytes of "
                      "leaked blocks, which `--by contents` shows.",
                      self->tracer.request->leak_contents);
    if (!self->saw_blocks && !self->named_unseen)
        recorder_note(recorder,
                      "No allocation was seen. A program that has its own allocator linked "
                      "in does not call malloc; build it with the system's.");
}

static int finish(void *source, uint64_t time)
{
    struct allocations *const self = source;

    for (uint32_t i = 0; i < MAX_CHANNELS; i++)
        if (self->tracer.threads[i].process)
            process_heap_search(&self->tracer, &self->tracer.threads[i], NULL, drain);
    const int status = tracer_finish(source, time);
    add_notes(self);
    return status;
}

const struct source allocations_source = {
    .name = "allocations",
    .description = "heap memory: total, peak, live at exit and leaked",
    .create = create,
    .attach = attach,
    .fd = tracer_fd,
    .poll = poll_heaps,
    .resume = resume,
    .pause = tracer_pause,
    .mark = mark,
    .finish = finish,
    .destroy = tracer_destroy,
};
