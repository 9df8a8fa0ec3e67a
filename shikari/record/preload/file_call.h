/* Times one call on a file and sends it, with its path. */
#ifndef SHIKARI_RECORD_PRELOAD_FILE_CALL_H
#define SHIKARI_RECORD_PRELOAD_FILE_CALL_H

#include "base/clock.h"
#include "shikari/record/preload/stack.h"

enum file_effect {
    FILE_OPENS, /* the result is a descriptor */
    FILE_MOVES_BYTES,
    FILE_OTHER,
};

struct file_call {
    const char *name;
    enum file_effect effect;
    int fd;           /* the file, or the folder that a relative path starts from */
    const char *path; /* or NULL */
    struct caller caller;
    uint64_t start;
};

/* A negative result means that errno holds the failure. */
void file_call_ended(const struct file_call *call, int64_t result);

/* The two halves of an asynchronous call. The result is a negative errno on failure. */
void file_request_made(const struct file_call *call, const void *request);
void file_request_ended(const void *request, int64_t result);

/* Under seccomp's strict mode, reading the clock is fatal. */
static inline uint64_t file_clock(void)
{
    return disconnected ? 0 : hpci_now();
}

#define FILE_CALL(...) ((struct file_call){__VA_ARGS__, CALLER(), file_clock()})

#endif
