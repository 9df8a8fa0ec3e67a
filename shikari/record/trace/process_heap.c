#include "shikari/record/trace/process_heap.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "cli/exit.h"

enum {
    MOST_CONTENTS_OF_A_SITE = 100
};

struct leak_taker {
    struct process_heap *owned;
    const struct memory *memory;
    const struct source_request *request;
};

void process_heap_free(struct process_heap *owned)
{
    HPCI_EACH(single, &owned->single_leaks)
        free(single->contents);
    HPCI_ARRAY_FREE(&owned->single_leaks);
    heap_free(&owned->heap);
    free(owned->allocator);
    free(owned);
}

void process_heap_take_allocator(struct tracer *tracer, const struct traced_process *process,
                                 const struct message *message)
{
    struct process_heap *const owned = process->data;
    const char *const name = hpci_base_name(tracer_text(message, 0));

    if (message->type == MESSAGE_ALLOCATOR && !owned->allocator) {
        owned->allocator = must(strdup(name));
    } else if (message->type == MESSAGE_UNSEEN_ALLOCATOR) {
        owned->unseen_blocks = true;
        tracer_note(tracer,
                    "%s has an allocator of its own, and what that does not pass on to malloc is "
                    "not seen; use the system's, or a shared one that is loaded at the start.",
                    name);
    } else if (message->type == MESSAGE_UNSEEN_RELEASE) {
        owned->unseen_frees = true;
        tracer_note(tracer,
                    "%s uses %s of %s, which is not followed, so %s has no leak search and its "
                    "live and peak weights may be wrong; use malloc and free.",
                    name, tracer_text(message, 1), hpci_base_name(tracer_text(message, 2)),
                    process->name);
    }
}

/* A block whose release went unseen would pass for a leak. */
static bool can_search(struct tracer *tracer, const struct traced_process *process,
                       const struct exiting_message *exit)
{
    struct process_heap *const owned = process->data;

    if (!owned || owned->searched || !owned->heap.measured_bytes || process->sandboxed)
        return false;
    if (!owned->unseen_frees && (exit ? exit->missed_frees : arena_lost(tracer->arena))) {
        owned->unseen_frees = true;
        tracer_note(tracer, "%s has no leak search, because some of its events are missing.",
                    process->name);
    }
    return !owned->unseen_frees;
}

/* "|text..| 74657874 0a00". Only printable ASCII is left as it is. */
static char *read_contents(const struct memory *memory, uint64_t address, size_t size)
{
    uint8_t *const bytes = must(malloc(size + 1));
    struct hpci_buffer text = {0};

    memory_read(memory, address, bytes, size);
    hpci_buffer_char(&text, '|');
    for (size_t i = 0; i < size; i++)
        hpci_buffer_char(&text, (char)(bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '.'));
    hpci_buffer_char(&text, '|');
    for (size_t i = 0; i < size; i++)
        hpci_buffer_printf(&text, "%s%02x", i % 4 ? "" : " ", bytes[i]);
    or_die(hpci_buffer_status(&text));
    char *const contents = must(strdup(text.data));
    hpci_buffer_free(&text);
    free(bytes);
    return contents;
}

static void take_leak(void *context, const struct leak *leak)
{
    const struct leak_taker *const taker = context;
    struct heap_site *const site = &taker->owned->heap.sites.items[leak->site];
    const size_t wanted = taker->request->leak_contents;
    const bool has_contents = wanted && site->contents_kept < MOST_CONTENTS_OF_A_SITE;

    site->contents_kept += has_contents;
    if (has_contents || (taker->request->addresses && !site->key.address)) {
        or_die(HPCI_PUSH(
            &taker->owned->single_leaks,
            (struct single_leak){*leak, has_contents ? read_contents(taker->memory, leak->address,
                                                                     MIN(wanted, leak->size))
                                                     : NULL}));
    } else {
        site->leaked[leak->kind].bytes += leak->size;
        site->leaked[leak->kind].blocks++;
    }
}

static void find_leaks(struct tracer *tracer, const struct traced_process *process,
                       const struct memory *memory, const struct freeze *threads, bool may_share)
{
    struct process_heap *const owned = process->data;

    leaks_find(&owned->heap, memory, threads,
               (struct leak_scope){.unlisted_blocks = process->forked || process->has_namespaces ||
                                                      owned->unseen_blocks,
                                   .unshared_pages_only = process->forked && !may_share},
               take_leak, &(struct leak_taker){owned, memory, tracer->request});
    owned->searched = true;
    owned->missed_threads = threads->incomplete;
    if (owned->allocator)
        tracer_note(tracer,
                    "Some leaks may be missing, because %s keeps pointers to blocks in its own "
                    "records; use the system's allocator to find all.",
                    owned->allocator);
}

/* A thread that is exiting waits by itself, and has said where its live stack begins. */
void process_heap_search(struct tracer *tracer, const struct traced_thread *thread,
                         const struct exiting_message *exit, void (*drain)(struct tracer *tracer))
{
    const uint64_t inode = arena_inode(tracer->arena);
    const int32_t pid = thread->process->pid;
    struct freeze threads = {0};
    struct memory memory;

    if (!can_search(tracer, thread->process, exit) ||
        !memory_open(&memory, pid, thread->tid, inode))
        return;
    memory_close(&memory);
    freeze_process(&threads, pid, exit ? thread->tid : 0);
    for (size_t i = 0; exit && i < SAVED_REGISTERS; i++)
        or_die(HPCI_PUSH(&threads.registers, exit->registers[i]));
    if (exit)
        or_die(HPCI_PUSH(&threads.stack_pointers, exit->stack_pointer));
    /* What the other threads did until they stopped; it may be that all were killed. */
    drain(tracer);
    if (thread->process && thread->process->pid == pid &&
        memory_open(&memory, pid, thread->tid, inode)) {
        find_leaks(tracer, thread->process, &memory, &threads, !exit || exit->has_forked);
        memory_close(&memory);
    }
    freeze_release(&threads);
}
