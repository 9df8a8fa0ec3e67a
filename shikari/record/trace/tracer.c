#include "shikari/record/trace/tracer.h"

#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/maps_line.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/record/trace/memory.h"
#include "shikari/record/trace/preloading.h"

enum {
    MOST_NOTES = 8
};

uint32_t tracer_check(struct tracer *tracer, int64_t result)
{
    if (result < 0 && tracer->status == 0)
        tracer->status = (int)result;
    return result < 0 ? 0 : (uint32_t)result;
}

void *tracer_create(const struct tracer_kind *kind, struct recorder *recorder,
                    const struct source_request *request)
{
    if (preloading_check(request, kind->preset) < 0 ||
        preloading_arrange(recorder, kind->preset) < 0)
        return NULL;
    struct tracer *const tracer = must(calloc(1, kind->size));
    tracer->kind = kind;
    tracer->recorder = recorder;
    tracer->request = request;
    if (!kind->is_companion)
        recorder_fact(recorder, FACT_PRECISION, "exact");
    tracer->arena = arena_open();
    if (tracer->arena && recorder_setenv(recorder, ARENA_VARIABLE, arena_path(tracer->arena)) == 0)
        return tracer;
    tracer_destroy(tracer);
    return NULL;
}

int tracer_add_weights(struct tracer *tracer, const struct tracer_weight *weights, size_t count)
{
    for (size_t i = 0; i < count; i++)
        tracer_check(tracer,
                     recorder_add_weight(tracer->recorder, weights[i].name, weights[i].unit));
    return tracer->status;
}

void tracer_note(struct tracer *tracer, const char *format, ...)
{
    struct hpci_buffer text = {0};
    va_list arguments;

    if (tracer->kind->is_companion)
        hpci_buffer_text(&text, "Some heap blocks are named only by their mapping: ");
    va_start(arguments, format);
    hpci_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    or_die(hpci_buffer_status(&text));
    uint64_t *const times =
        must(hpci_map_slot(&tracer->notes, hpci_hash_bytes(text.data, strlen(text.data))));
    if (++*times == 1 && tracer->notes.count <= MOST_NOTES)
        tracer_check(tracer, recorder_note(tracer->recorder, "%s", text.data));
    hpci_buffer_free(&text);
}

const char *tracer_text(const struct message *message, int index)
{
    const char *const end = (const char *)message + message->size;
    const char *text = ((const struct texts_message *)message)->texts;

    for (; index && text < end; index--)
        text += strlen(text) + 1;
    return text < end ? text : "";
}

/* The program that the exec will run, if there is one. */
static bool find_started(const struct message *exec, char *path)
{
    const char *name = tracer_text(exec, 0);
    const char *const folder = *name == '/' ? "" : tracer_text(exec, 1);
    const char *const folders = tracer_text(exec, 2);

    if (*folders && !strchr(name, '/'))
        return hpci_find_program_in(folders, name, path);
    while (hpci_starts_with(name, "./"))
        name += 2;
    return snprintf(path, PATH_MAX, "%s%s%s", folder, *folder && *name ? "/" : "", name) <
               PATH_MAX &&
           access(path, X_OK) == 0;
}

/* Replaces a path through a descriptor by the file's own, or by the name of a memfd. */
static void name_descriptor(char *path)
{
    char target[PATH_MAX] = "";

    if (hpci_starts_with(path, "/proc/") &&
        (realpath(path, target) || readlink(path, memset(target, 0, PATH_MAX), PATH_MAX - 1) > 0))
        memcpy(path, target, PATH_MAX);
}

static void note_if_untraced(struct tracer *tracer, const struct message *exec)
{
    char path[PATH_MAX];

    if (!find_started(exec, path))
        return;
    const char *const obstacle = preloading_obstacle(path);
    name_descriptor(path);
    if (exec->type == MESSAGE_EXEC_32_BIT)
        tracer_note(tracer,
                    "%s and its children ran untraced, because it is a 32-bit program; build it "
                    "for 64 bits.",
                    path);
    else if (obstacle)
        tracer_note(tracer, "%s ran untraced, because it %s.", path, obstacle);
    else if (exec->type == MESSAGE_EXEC_CUT_OFF)
        tracer_note(tracer,
                    "%s ran untraced, because it was started without LD_PRELOAD and " ARENA_VARIABLE
                    ", as another user or with another /proc; record it directly.",
                    path);
}

static struct traced_process *find_or_add_process(struct tracer *tracer,
                                                  const struct thread_message *message)
{
    HPCI_EACH(known, &tracer->processes) {
        if ((*known)->number == message->process)
            return *known;
        (*known)->replaced |= (*known)->pid == message->pid && (*known)->number < message->process;
    }
    struct traced_process *const process = must(calloc(1, sizeof *process));
    process->number = message->process;
    process->pid = message->pid;
    process->forked = message->forked;
    or_die(HPCI_PUSH(&tracer->processes, process));
    memcpy(process->name, message->process_name, sizeof message->process_name);
    if (!tracer->kind->is_companion)
        tracer_check(tracer,
                     recorder_exec(tracer->recorder, message->time, process->pid, process->name));
    tracer->anyone_joined = true;
    return process;
}

static void add_thread(struct tracer *tracer, uint32_t channel,
                       const struct thread_message *message)
{
    struct traced_process *const process = find_or_add_process(tracer, message);
    char name[sizeof message->thread_name + 1] = "";

    process->thread_count++;
    tracer->threads[channel] = (struct traced_thread){process, message->tid, message->time, NULL};
    memcpy(name, message->thread_name, sizeof message->thread_name);
    if (message->tid != process->pid && !tracer->kind->is_companion)
        tracer_check(tracer, recorder_name(tracer->recorder, process->pid, message->tid, name));
}

static void add_mapping(struct tracer *tracer, const struct traced_process *process,
                        const struct mapping_message *message)
{
    struct hpci_maps_line line;

    if (hpci_maps_line_parse(message->line, &line))
        tracer_check(tracer, recorder_map(tracer->recorder, process->pid, &line.mapping));
}

/* For a process that has no free descriptor, or has left /proc behind. */
static void read_mappings(struct tracer *tracer, const struct traced_thread *thread)
{
    const int32_t pid = thread->process->pid;
    struct memory memory;

    if (!memory_open(&memory, pid, thread->tid, arena_inode(tracer->arena))) {
        tracer->missed_mappings = true;
        return;
    }
    HPCI_EACH(mapping, &memory.code)
        tracer_check(tracer, recorder_map(tracer->recorder, pid, mapping));
    memory_close(&memory);
}

static void add_stack(struct tracer *tracer, struct traced_process *process,
                      const struct stack_message *message)
{
    if (message->depth > MAX_FRAMES || hpci_map_find(&process->stacks, message->key))
        return;
    const int64_t stack =
        recorder_stack(tracer->recorder, process->pid, message->frames, message->depth,
                       message->truncated ? RECORDER_STACK_TRUNCATED : 0);
    or_die(hpci_map_put(&process->stacks, message->key, tracer_check(tracer, stack)));
}

uint32_t tracer_stack(struct tracer *tracer, const struct traced_process *process, uint64_t key)
{
    const uint64_t *const stack = hpci_map_find(&process->stacks, key);

    if (stack)
        return (uint32_t)*stack;
    return tracer_check(tracer, recorder_placeholder(tracer->recorder, "[no stack]"));
}

static void take_code(struct tracer *tracer, struct traced_thread *thread,
                      const struct message *message)
{
    if (tracer->kind->is_companion)
        tracer->kind->message(tracer, thread, message);
    else if (message->type == MESSAGE_MAPPING)
        add_mapping(tracer, thread->process, (const struct mapping_message *)message);
    else if (message->type == MESSAGE_NO_MAPS)
        read_mappings(tracer, thread);
    else
        add_stack(tracer, thread->process, (const struct stack_message *)message);
}

static void take_message(void *context, uint32_t channel, const struct message *message)
{
    struct tracer *const tracer = context;
    struct traced_thread *const thread = &tracer->threads[channel];

    if (!thread->process) {
        if (message->type == MESSAGE_THREAD)
            add_thread(tracer, channel, (const struct thread_message *)message);
    } else if (message->type >= MESSAGE_MAPPING && message->type <= MESSAGE_STACK) {
        take_code(tracer, thread, message);
        if (message->type == MESSAGE_NO_MAPS)
            arena_answer(tracer->arena, channel);
    } else if (message->type >= MESSAGE_EXEC && message->type <= MESSAGE_EXEC_32_BIT) {
        note_if_untraced(tracer, message);
    } else if (message->type == MESSAGE_WAITING) {
        arena_answer(tracer->arena, channel);
    } else if (message->type == MESSAGE_NAMESPACE) {
        thread->process->has_namespaces = true;
        tracer_note(tracer,
                    "%s asked dlmopen for %s in a separate namespace, where nothing is traced; "
                    "open it with dlopen.",
                    thread->process->name, tracer_text(message, 0));
    } else if (message->type == MESSAGE_SANDBOXED) {
        thread->process->sandboxed = true;
        tracer_note(tracer,
                    "%s and its children ran untraced once it had a seccomp filter that forbids "
                    "the tracing's system calls; turn its sandbox off.",
                    thread->process->name);
    } else {
        tracer->kind->message(tracer, thread, message);
    }
}

static void end_thread(void *context, uint32_t channel)
{
    struct tracer *const tracer = context;
    struct traced_thread *const thread = &tracer->threads[channel];

    if (!thread->process)
        return;
    if (tracer->kind->thread_ended)
        tracer->kind->thread_ended(tracer, thread);
    thread->process->thread_count--;
    thread->process = NULL;
}

static void end_process(struct tracer *tracer, size_t index)
{
    struct traced_process *const process = tracer->processes.items[index];

    if (tracer->kind->process_ended)
        tracer->kind->process_ended(tracer, process);
    if (!process->replaced && !tracer->kind->is_companion)
        tracer_check(tracer,
                     recorder_exit(tracer->recorder, hpci_now(), process->pid, process->pid));
    tracer->processes.items[index] = tracer->processes.items[--tracer->processes.count];
    hpci_map_free(&process->stacks);
    free(process);
}

/* With no channel it may still have threads that have sent nothing yet. */
static bool has_ended(const struct traced_process *process)
{
    return !process->thread_count && (process->replaced || process->pid <= 0 ||
                                      (kill(process->pid, 0) < 0 && errno == ESRCH));
}

int tracer_poll(void *self)
{
    struct tracer *const tracer = self;

    arena_drain(tracer->arena, &(struct arena_reader){tracer, take_message, end_thread});
    for (size_t i = tracer->processes.count; i--;)
        if (has_ended(tracer->processes.items[i]))
            end_process(tracer, i);
    return tracer->status;
}

int tracer_fd(void *self)
{
    return arena_fd(((struct tracer *)self)->arena);
}

int tracer_resume(void *self, uint64_t time)
{
    (void)time;
    arena_set_state(((struct tracer *)self)->arena, ARENA_MEASURING);
    return 0;
}

int tracer_pause(void *self, uint64_t time)
{
    (void)time;
    arena_set_state(((struct tracer *)self)->arena, ARENA_PAUSED);
    return 0;
}

static void end_all(struct tracer *tracer)
{
    for (uint32_t channel = 0; channel < MAX_CHANNELS; channel++)
        end_thread(tracer, channel);
    while (tracer->processes.count)
        end_process(tracer, tracer->processes.count - 1);
}

int tracer_finish(void *self, uint64_t time)
{
    struct tracer *const tracer = self;
    const uint64_t lost = arena_lost(tracer->arena);

    (void)time;
    arena_set_state(tracer->arena, ARENA_ENDED);
    end_all(tracer);
    if (lost)
        tracer_check(tracer, recorder_note(tracer->recorder,
                                           "%" PRIu64 " events are missing: they came in a signal "
                                           "handler that interrupted the tracing, or from more "
                                           "threads than can be traced at once.",
                                           lost));
    if (tracer->notes.count > MOST_NOTES)
        tracer_check(tracer, recorder_note(tracer->recorder,
                                           "%zu more notes on programs or libraries that were not "
                                           "traced in full are left out.",
                                           tracer->notes.count - MOST_NOTES));
    if (tracer->missed_mappings)
        tracer_check(tracer,
                     recorder_note(tracer->recorder,
                                   "Some frames may be [unknown], because neither a process "
                                   "nor shikari could open its /proc/PID/maps; leave it a "
                                   "free descriptor (ulimit -n), or run as root."));
    if (tracer->status == 0 && !tracer->anyone_joined && !tracer->kind->is_companion)
        return hpci_fail(ENOEXEC,
                         "the command never loaded the library of the preset %s; it must "
                         "be dynamically linked with glibc and able to read /proc",
                         tracer->kind->preset);
    return tracer->status;
}

void tracer_destroy(void *self)
{
    struct tracer *const tracer = self;

    end_all(tracer);
    arena_close(tracer->arena);
    HPCI_ARRAY_FREE(&tracer->processes);
    hpci_map_free(&tracer->notes);
    free(tracer);
}
