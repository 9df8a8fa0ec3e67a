/* The memory of a traced process, read from outside. */
#ifndef SHIKARI_RECORD_TRACE_MEMORY_H
#define SHIKARI_RECORD_TRACE_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/maps_line.h"

enum region_kind {
    REGION_OTHER,
    REGION_BREAK, /* malloc's main heap */
    REGION_LIBC,  /* the C library's own variables */
};

/* Memory that the program can write, and so could have put a pointer in. */
struct region {
    uint64_t start, end;
    enum region_kind kind;
    bool anonymous;
    bool guarded; /* like a stack: it grows, or has an inaccessible page below it */
};

struct memory {
    int fd, pagemap_fd;
    HPCI_ARRAY(struct region) regions;
    uint64_t readable_bytes;
    HPCI_ARRAY(struct hpc_mapping) code;
    struct hpci_buffer maps; /* what the paths of `code` point into */
};

/* A traced program states its own PID, so this fails unless that process has the arena mapped. */
bool memory_open(struct memory *memory, int32_t pid, int32_t tid, uint64_t arena_inode);
void memory_close(struct memory *memory);

/* What cannot be read is left as zeros. */
void memory_read(const struct memory *memory, uint64_t address, void *bytes, size_t size);

struct page_run {
    uint64_t start, end;
};

/* The next pages between `start` and `end` that the program has written; both are `end` if there
 * are none. `unshared` leaves out the pages that another process also has, as after a fork. */
struct page_run memory_next_written(const struct memory *memory, uint64_t start, uint64_t end,
                                    bool unshared);

#endif
