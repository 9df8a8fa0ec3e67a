/* Under --addresses, tells the recorder of each heap block. It runs beside the source that samples,
 * and takes no samples of its own. */
#include <limits.h>
#include <string.h>

#include "base/file.h"
#include "base/maps_line.h"
#include "cli/exit.h"
#include "shikari/record/event_list.h"
#include "shikari/record/recorder.h"
#include "shikari/record/trace/preloading.h"
#include "shikari/record/trace/sources.h"
#include "shikari/record/trace/tracer.h"
#include "shikari/symbols/data_names.h"

enum {
    MOST_CALLS = 16 /* of a stack, to look for the program's own among */
};

#define BY_MAPPING "Heap blocks are named only by their mapping, because "

static struct access_queue *queue_of(const struct tracer *tracer)
{
    return tracer->recorder->accesses;
}

/* The sampling source's mappings are those of another moment, so each process has its own here. */
static struct spaces *spaces_of(const struct tracer *tracer, struct traced_process *process)
{
    if (!process->data)
        process->data = must(spaces_new(tracer->recorder->binaries));
    return process->data;
}

static void add_mapping(struct tracer *tracer, struct traced_process *process, const char *text)
{
    struct hpci_maps_line line;

    if (!hpci_maps_line_parse(text, &line))
        return;
    struct map_event event = map_event_of(process->pid, &line.mapping);
    spaces_map(spaces_of(tracer, process), &event);
}

static void add_stack(struct tracer *tracer, struct traced_process *process,
                      const struct stack_message *message)
{
    struct code_address calls[MOST_CALLS], innermost = {0};
    size_t count = 0;

    for (uint32_t i = 0; i < message->depth && i < MAX_FRAMES && count < MOST_CALLS; i++) {
        calls[count] = spaces_locate(spaces_of(tracer, process), (uint32_t)process->pid,
                                     message->frames[i] - 1);
        innermost = i ? innermost : calls[0];
        count += !is_runtime_library(calls[count].binary);
    }
    if (!count && innermost.binary)
        calls[count++] = innermost;
    or_die(hpci_map_put(&process->stacks, message->key,
                        data_objects_caller(&queue_of(tracer)->objects, calls, count)));
}

static void add_block(struct tracer *tracer, const struct traced_thread *thread,
                      const struct allocate_message *message)
{
    const uint64_t *caller = hpci_map_find(&thread->process->stacks, message->stack);

    if (caller)
        access_queue_add_change(queue_of(tracer),
                                (struct memory_change){message->time, message->address,
                                                       message->address + message->size,
                                                       MEMORY_ALLOCATE, thread->process->pid,
                                                       thread->tid, (uint32_t)*caller});
}

static void remove_block(struct tracer *tracer, const struct traced_thread *thread,
                         const struct release_message *message)
{
    access_queue_add_change(queue_of(tracer), (struct memory_change){.time = message->time,
                                                                     .start = message->address,
                                                                     .kind = MEMORY_FREE,
                                                                     .pid = thread->process->pid,
                                                                     .other = thread->tid});
}

/* A block that realloc failed to grow has no name from then on. */
static void take_message(struct tracer *tracer, struct traced_thread *thread,
                         const struct message *message)
{
    struct traced_process *const process = thread->process;

    if (message->type == MESSAGE_ALLOCATE)
        add_block(tracer, thread, (const struct allocate_message *)message);
    else if (message->type == MESSAGE_FREE || message->type == MESSAGE_RESIZING)
        remove_block(tracer, thread, (const struct release_message *)message);
    else if (message->type == MESSAGE_STACK)
        add_stack(tracer, process, (const struct stack_message *)message);
    else if (message->type == MESSAGE_MAPPING)
        add_mapping(tracer, process, ((const struct mapping_message *)message)->line);
    else if (message->type == MESSAGE_NO_MAPS)
        spaces_read_process(spaces_of(tracer, process), (uint32_t)process->pid);
}

static void end_process(struct tracer *tracer, struct traced_process *process)
{
    (void)tracer;
    spaces_free(process->data);
}

/* Returns whether it made a note. */
static bool note_obstacle(struct recorder *recorder, const struct source_request *request)
{
    char path[PATH_MAX];

    if (!request->command || !request->command_only) {
        recorder_note(recorder, BY_MAPPING "only a command that shikari starts and records alone "
                                           "can have its allocations followed.");
        return true;
    }
    const char *obstacle =
        hpci_find_program(request->command[0], path) ? preloading_obstacle(path) : NULL;
    if (obstacle)
        recorder_note(recorder, BY_MAPPING "%s %s.", path, obstacle);
    return obstacle;
}

/* NULL is no failure here: the recording goes on without. */
static void *create(struct recorder *recorder, const struct source_request *request)
{
    static const struct tracer_kind kind = {.preset = "allocations",
                                            .size = sizeof(struct tracer),
                                            .message = take_message,
                                            .process_ended = end_process,
                                            .is_companion = true};

    if (note_obstacle(recorder, request))
        return NULL;
    struct tracer *const tracer = tracer_create(&kind, recorder, request);
    if (!tracer) {
        recorder_note(recorder, BY_MAPPING "%s.", hpc_last_error());
        return NULL;
    }
    arena_follow_blocks_only(tracer->arena, request->events && request->events->simulated);
    /* A block that is made during a pause may be sampled later. */
    tracer_resume(tracer, 0);
    return tracer;
}

static int finish(void *self, uint64_t time)
{
    struct tracer *const tracer = self;
    const int status = tracer_finish(tracer, time);

    if (status < 0 || tracer->anyone_joined)
        return status;
    return recorder_note(tracer->recorder, BY_MAPPING
                         "the command never loaded the library that follows them; it "
                         "must be dynamically linked with glibc and able to read /proc.");
}

const struct source heap_blocks_source = {
    .name = "heap-blocks",
    .create = create,
    .fd = tracer_fd,
    .poll = tracer_poll,
    .finish = finish,
    .destroy = tracer_destroy,
};
