#include "shikari/record/threads.h"

#include "cli/exit.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    NAME_SIZE = 64
};

#define NO_ID UINT32_MAX

struct known_thread {
    int32_t pid;
    uint32_t id;
    bool exited;
    /* The process keeps its program's name, whatever its first thread calls itself later. */
    char process[NAME_SIZE];
    char name[NAME_SIZE];
};

static struct known_thread *find(const struct threads *threads, int32_t tid)
{
    const uint64_t *slot = hpci_map_find(&threads->by_tid, (uint32_t)tid);

    return slot ? (struct known_thread *)(uintptr_t)*slot : NULL;
}

/* Starts the thread afresh, with the names of `model` if there is one. */
static struct known_thread *start(struct threads *threads, int32_t pid, int32_t tid,
                                  const struct known_thread *model)
{
    struct known_thread fresh = model ? *model : (struct known_thread){0};
    struct known_thread *thread = find(threads, tid);

    if (!thread) {
        thread = must(malloc(sizeof *thread));
        or_die(hpci_map_put(&threads->by_tid, (uint32_t)tid, (uintptr_t)thread));
    }
    *thread = fresh;
    thread->pid = pid;
    thread->id = NO_ID;
    thread->exited = false;
    return thread;
}

static struct known_thread *find_or_start(struct threads *threads, int32_t pid, int32_t tid)
{
    struct known_thread *thread = find(threads, tid);

    return thread && thread->pid == pid ? thread : start(threads, pid, tid, find(threads, pid));
}

void threads_fork(struct threads *threads, int32_t pid, int32_t tid, int32_t parent_pid,
                  int32_t parent_tid)
{
    const struct known_thread *parent = find(threads, parent_tid);

    start(threads, pid, tid, parent ? parent : find(threads, parent_pid));
}

void threads_exec(struct threads *threads, int32_t pid, const char *name)
{
    start(threads, pid, pid, NULL);
    threads_name(threads, pid, pid, name);
}

void threads_name(struct threads *threads, int32_t pid, int32_t tid, const char *name)
{
    struct known_thread *thread = find_or_start(threads, pid, tid);

    snprintf(thread->name, sizeof thread->name, "%s", name);
    if (!*thread->process)
        snprintf(thread->process, sizeof thread->process, "%s", name);
    thread->id = NO_ID;
}

void threads_exit(struct threads *threads, int32_t tid)
{
    struct known_thread *thread = find(threads, tid);

    if (!thread)
        return;
    int32_t *oldest = &threads->exited[threads->exit_count++ % THREADS_REMEMBERED];
    struct known_thread *gone = find(threads, *oldest);
    if (gone && gone != thread && gone->exited) {
        hpci_map_remove(&threads->by_tid, (uint32_t)*oldest);
        free(gone);
    }
    thread->exited = true;
    *oldest = tid;
}

/* The kernel gives 0 for the idle task, and for tasks outside the recorder's PID namespace. */
static const char *name_or_default(const char *name, int32_t pid)
{
    if (*name)
        return name;
    return pid == 0 ? "[idle or outside]" : "[unknown]";
}

uint32_t threads_id(struct threads *threads, struct catalog *catalog, int32_t pid, int32_t tid)
{
    /* A thread in its very last moments has lost its number. */
    pid = pid < 0 ? 0 : pid;
    tid = tid < 0 ? pid : tid;
    struct known_thread *thread = find_or_start(threads, pid, tid);

    if (thread->id == NO_ID) {
        struct thread named = {
            .pid = (uint32_t)pid,
            .tid = (uint32_t)tid,
            .process = catalog_add_text(catalog, name_or_default(thread->process, pid)),
            .name = catalog_add_text(catalog, name_or_default(thread->name, pid)),
        };
        thread->id = catalog_add_thread(catalog, &named);
    }
    return thread->id;
}

void threads_forget_ids(struct threads *threads)
{
    size_t cursor = 0;

    for (const struct hpci_map_entry *slot; (slot = hpci_map_next(&threads->by_tid, &cursor));)
        ((struct known_thread *)(uintptr_t)slot->value)->id = NO_ID;
}

void threads_free(struct threads *threads)
{
    size_t cursor = 0;

    for (const struct hpci_map_entry *slot; (slot = hpci_map_next(&threads->by_tid, &cursor));)
        free((void *)(uintptr_t)slot->value);
    hpci_map_free(&threads->by_tid);
}
