/* The names of the threads that a source has reported, and of their processes. */
#ifndef SHIKARI_RECORD_THREADS_H
#define SHIKARI_RECORD_THREADS_H

#include "base/map.h"
#include "shikari/store/catalog.h"

enum {
    THREADS_REMEMBERED = 1024 /* after their exit, for the samples that come late */
};

/* All zero is empty. */
struct threads {
    struct hpci_map by_tid;
    int32_t exited[THREADS_REMEMBERED];
    size_t exit_count;
};

void threads_fork(struct threads *threads, int32_t pid, int32_t tid, int32_t parent_pid,
                  int32_t parent_tid);
void threads_exec(struct threads *threads, int32_t pid, const char *name);
void threads_name(struct threads *threads, int32_t pid, int32_t tid, const char *name);
void threads_exit(struct threads *threads, int32_t tid);

/* The thread under its names of the moment. Ids are cached until threads_forget_ids(). */
uint32_t threads_id(struct threads *threads, struct catalog *catalog, int32_t pid, int32_t tid);
void threads_forget_ids(struct threads *threads);

void threads_free(struct threads *threads);

#endif
