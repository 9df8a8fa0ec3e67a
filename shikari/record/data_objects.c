#include "shikari/record/data_objects.h"

#include "arena/layout.h"
#include "base/clock.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/symbols/data_names.h"
#include "shikari/symbols/ranges.h"

#include <signal.h>
#include <string.h>

#define OBJECT_STACK "stack"

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    USUAL_STACK_BYTES = 8 * MIB,
    STACK_MARGIN = 64 * KIB, /* for a guard, or a probe below the stack pointer */
    NEAR_STACK_TOP = 256 * KIB,
    ARENA_ALIGNMENT = 4 * MIB,
    MOST_ANCESTORS = 16,
};

/* A child's heap refers to its parent's, since most children exec before they use a copy. */
struct heap_blocks {
    struct ranges blocks;
    struct heap_blocks *parent;
    uint64_t forked_at;
    uint32_t users;
};

struct process_memory {
    struct ranges mappings;
    struct heap_blocks *heap;
    uint64_t gone_at; /* when it was first found to have ended, or 0 */
};

static uint32_t name_id(struct data_objects *objects, const char *name)
{
    int64_t id = hpci_intern_text(&objects->names, name);

    or_die(id < 0 ? (int)id : 0);
    return (uint32_t)id;
}

/* Takes over the text. */
static uint32_t keep_name(struct data_objects *objects, struct hpci_buffer *text)
{
    or_die(hpci_buffer_status(text));
    uint32_t id = name_id(objects, hpci_buffer_string(text));
    hpci_buffer_free(text);
    return id;
}

static const char *name_of(const struct data_objects *objects, uint32_t id)
{
    return hpci_intern_get(&objects->names, id);
}

static struct process_memory *find_process(const struct data_objects *objects, int32_t pid)
{
    const uint64_t *found = hpci_map_find(&objects->processes, (uint32_t)pid);

    return found ? (struct process_memory *)(uintptr_t)*found : NULL;
}

static void free_process(struct data_objects *objects, struct process_memory *process)
{
    for (struct heap_blocks *heap = process->heap, *parent; heap && --heap->users == 0;
         heap = parent) {
        parent = heap->parent;
        objects->block_count -= heap->blocks.count;
        ranges_free(&heap->blocks);
        free(heap);
    }
    ranges_free(&process->mappings);
    free(process);
}

static struct process_memory *start_process(struct data_objects *objects, int32_t pid)
{
    struct process_memory *earlier = find_process(objects, pid);
    struct process_memory *process = must(calloc(1, sizeof *process));

    process->heap = must(calloc(1, sizeof *process->heap));
    process->heap->users = 1;
    if (earlier)
        free_process(objects, earlier);
    or_die(hpci_map_put(&objects->processes, (uint32_t)pid, (uintptr_t)process));
    return process;
}

static struct process_memory *find_or_start(struct data_objects *objects, int32_t pid)
{
    struct process_memory *process = find_process(objects, pid);

    return process ? process : start_process(objects, pid);
}

void data_objects_free(struct data_objects *objects)
{
    size_t cursor = 0;

    for (const struct hpci_map_entry *entry; (entry = hpci_map_next(&objects->processes, &cursor));)
        free_process(objects, (struct process_memory *)(uintptr_t)entry->value);
    hpci_map_free(&objects->processes);
    hpci_map_free(&objects->code_files);
    hpci_intern_free(&objects->names);
    hpci_intern_free(&objects->callers);
    HPCI_ARRAY_FREE(&objects->caller_names);
}

/* The first thread's exit proves nothing, as others may go on. */
void data_objects_sweep(struct data_objects *objects, uint64_t time)
{
    HPCI_ARRAY(int32_t) gone = {0};
    size_t cursor = 0;

    for (const struct hpci_map_entry *entry;
         (entry = hpci_map_next(&objects->processes, &cursor));) {
        struct process_memory *process = (struct process_memory *)(uintptr_t)entry->value;
        if (process->gone_at && process->gone_at < time)
            or_die(HPCI_PUSH(&gone, (int32_t)entry->key));
        else if (!process->gone_at && kill((pid_t)entry->key, 0) < 0 && errno == ESRCH)
            process->gone_at = hpci_now();
    }
    HPCI_EACH(pid, &gone) {
        free_process(objects, find_process(objects, *pid));
        hpci_map_remove(&objects->processes, (uint32_t)*pid);
    }
    HPCI_ARRAY_FREE(&gone);
}

static const char *mapping_name(const char *path)
{
    if (!path || !*path || hpci_starts_with(path, "//anon") || hpci_starts_with(path, "/dev/zero"))
        return "[anonymous]";
    if (strstr(path, ARENA_NAME))
        return OBJECT_OWN;
    return strcmp(path, "[stack]") == 0 ? OBJECT_STACK : path;
}

uint32_t data_objects_mapping(struct data_objects *objects, const char *path, bool is_code)
{
    uint32_t name = name_id(objects, mapping_name(path));

    if (is_code && *name_of(objects, name) == '/')
        or_die(hpci_map_put(&objects->code_files, name, 1));
    return name;
}

uint32_t data_objects_caller(struct data_objects *objects, const struct code_address *calls,
                             size_t count)
{
    int64_t id = hpci_intern_bytes(&objects->callers, calls, count * sizeof *calls);

    or_die(id < 0 ? (int)id : HPCI_RESIZE(&objects->caller_names, objects->callers.all.count));
    return (uint32_t)id;
}

/* Few of the callers are ever sampled, and naming one may read a binary's debug information. */
const char *data_objects_caller_name(struct data_objects *objects, uint32_t caller)
{
    const struct hpci_interned *calls = &objects->callers.all.items[caller];
    uint32_t *name = &objects->caller_names.items[caller];
    struct hpci_buffer text = {0};

    if (!*name) {
        hpci_buffer_text(&text, "heap: ");
        name_allocating_caller(&text, (const void *)calls->bytes,
                               calls->size / sizeof(struct code_address));
        *name = 1 + keep_name(objects, &text);
    }
    return name_of(objects, *name - 1);
}

static void follow_fork(struct data_objects *objects, const struct memory_change *change)
{
    const struct process_memory *parent = find_process(objects, change->other);
    struct process_memory *child = start_process(objects, change->pid);

    if (!parent)
        return;
    ranges_copy(&child->mappings, &parent->mappings);
    child->heap->parent = parent->heap;
    child->heap->forked_at = change->time;
    parent->heap->users++;
}

static void change_heap(struct data_objects *objects, struct ranges *blocks,
                        const struct memory_change *change)
{
    struct range *freed = change->kind == MEMORY_FREE ? ranges_at(blocks, change->start) : NULL;
    bool has_room = objects->block_count < MOST_HEAP_BLOCKS;

    objects->block_count -= blocks->count;
    if (freed && freed->start == change->start)
        ranges_remove(blocks, freed);
    else if (change->kind == MEMORY_ALLOCATE && has_room)
        ranges_replace(blocks,
                       (struct range){change->start, change->end, change->time, change->name});
    else if (change->kind == MEMORY_ALLOCATE)
        objects->blocks_left_out++;
    objects->block_count += blocks->count;
}

void data_objects_change(struct data_objects *objects, const struct memory_change *change)
{
    if (change->kind == MEMORY_FORK)
        follow_fork(objects, change);
    else if (change->kind == MEMORY_EXEC)
        start_process(objects, change->pid);
    else if (change->kind != MEMORY_FREE && change->start >= change->end)
        return;
    else if (change->kind == MEMORY_MAP)
        ranges_overlay(&find_or_start(objects, change->pid)->mappings,
                       (struct range){change->start, change->end, change->time, change->name});
    else
        change_heap(objects, &find_or_start(objects, change->pid)->heap->blocks, change);
}

const char *data_objects_block_at(struct data_objects *objects,
                                  const struct data_question *question)
{
    const struct heap_blocks *heap = find_or_start(objects, question->pid)->heap;
    uint64_t time = question->time;

    for (int i = 0; heap && i < MOST_ANCESTORS; i++, time = heap->forked_at, heap = heap->parent) {
        const struct range *block = ranges_at(&heap->blocks, question->address);
        if (block)
            return block->since <= time ? data_objects_caller_name(objects, block->name) : NULL;
    }
    return NULL;
}

/* Nothing reports that a library was unloaded, but something else may have taken its place. */
static bool is_still_loaded(const struct data_objects *objects, const struct ranges *mappings,
                            const struct binary_data *data)
{
    const struct range *code = ranges_at(mappings, data->code_start);

    return !code || hpci_map_find(&objects->code_files, code->name);
}

/* The arenas in which runtimes such as Go's keep stacks among other things are aligned. */
static bool is_thread_stack(const struct range *mapping, uint64_t stack_pointer)
{
    return stack_pointer >= mapping->start && stack_pointer < mapping->end &&
           (mapping->start | mapping->end) % ARENA_ALIGNMENT != 0 &&
           (mapping->end - stack_pointer <= NEAR_STACK_TOP ||
            mapping->end - mapping->start - USUAL_STACK_BYTES <= STACK_MARGIN);
}

/* A stack grows only after the access that needs the room. */
static bool extends_stack(struct data_objects *objects, const struct ranges *mappings,
                          const struct data_question *question)
{
    const struct range *above = ranges_find(mappings, question->address, question->address + MIB);

    return (question->stack_pointer &&
            question->address + STACK_MARGIN - question->stack_pointer < USUAL_STACK_BYTES) ||
           (above && above->name == name_id(objects, OBJECT_STACK));
}

const char *data_objects_other_at(struct data_objects *objects,
                                  const struct data_question *question)
{
    const struct ranges *mappings = &find_or_start(objects, question->pid)->mappings;
    struct range *mapping = ranges_at(mappings, question->address);
    struct hpci_buffer text = {0};

    if (question->address >> 63)
        return "[kernel]";
    if (question->in_binary.where.binary &&
        is_still_loaded(objects, mappings, &question->in_binary)) {
        name_variable(&text, question->in_binary.where);
        return name_of(objects, keep_name(objects, &text));
    }
    if (!mapping)
        return extends_stack(objects, mappings, question) ? OBJECT_STACK : "[unknown]";
    if (is_thread_stack(mapping, question->stack_pointer))
        mapping->name = name_id(objects, OBJECT_STACK);
    return name_of(objects, mapping->name);
}
